// The little that the library knows of machine code and relocations. All else is planned outside it.
#pragma once
#include <elf.h>
#include <sys/auxv.h>

#include <cstddef>
#include <cstdint>

namespace perfregion::arch {

// Where a hooked call goes first. It hands `hook` to `entry`; sites/hooks.hpp has its instructions.
struct Thunk {
    uint32_t code[4];
    uint64_t hook;
    uint64_t entry;
};

#if defined(__x86_64__)

inline constexpr uint64_t kJumpReach = uint64_t{1} << 31;

inline constexpr uint32_t kJumpSlot = R_X86_64_JUMP_SLOT;
inline constexpr uint32_t kGlobalData = R_X86_64_GLOB_DAT;
inline constexpr uint32_t kAbsolute = R_X86_64_64;
inline constexpr uint32_t kIndirectRelative = R_X86_64_IRELATIVE;

constexpr Thunk thunk_to(uint64_t entry, uint64_t hook) {
    return {{0x000a35ff, 0x25ff0000, 0x0000000c, 0xcccccccc}, hook, entry};
}

inline void flush_instructions(uintptr_t, size_t) {}

inline uintptr_t resolve_ifunc(uintptr_t resolver) { return reinterpret_cast<uintptr_t (*)()>(resolver)(); }

#else

inline constexpr uint64_t kJumpReach = uint64_t{1} << 27;

inline constexpr uint32_t kJumpSlot = R_AARCH64_JUMP_SLOT;
inline constexpr uint32_t kGlobalData = R_AARCH64_GLOB_DAT;
inline constexpr uint32_t kAbsolute = R_AARCH64_ABS64;
inline constexpr uint32_t kIndirectRelative = R_AARCH64_IRELATIVE;

constexpr Thunk thunk_to(uint64_t entry, uint64_t hook) {
    return {{0x58000091, 0x580000b0, 0xd61f0200, 0xd503201f}, hook, entry};
}

inline void flush_instructions(uintptr_t address, size_t size) {
    __builtin___clear_cache(reinterpret_cast<char*>(address), reinterpret_cast<char*>(address + size));
}

// As the loader calls it.
inline uintptr_t resolve_ifunc(uintptr_t resolver) {
    constexpr uint64_t kHasSecondArgument = uint64_t{1} << 62;
    const uint64_t features[] = {3 * sizeof(uint64_t), getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    return reinterpret_cast<uintptr_t (*)(uint64_t, const uint64_t*)>(resolver)(
        features[1] | kHasSecondArgument, features);
}

#endif

}  // namespace perfregion::arch
