// The names are described in patch_x86_64.hpp. This builds everywhere, so that it is tested everywhere.
#pragma once
#include <elf.h>

#include "common/arch/hooks/patch_code.hpp"

namespace perfregion::arch::arm64 {

inline constexpr size_t kPatchSize = 4;
inline constexpr const char* kTooShort = "it is too short: a jump takes 4 bytes";
inline constexpr uint64_t kReach = uint64_t{1} << 27;
inline constexpr size_t kInstructionAlignment = 4;
inline constexpr size_t kShortReach = 0;

inline constexpr uint32_t kStackPointer = 31;
inline constexpr uint32_t kFramePointer = 29;
inline constexpr int64_t kEntryFrameOffset = 0;

inline constexpr uint32_t kJumpSlot = R_AARCH64_JUMP_SLOT;
inline constexpr uint32_t kGlobalData = R_AARCH64_GLOB_DAT;
inline constexpr uint32_t kAbsolute = R_AARCH64_ABS64;
inline constexpr uint32_t kRelative = R_AARCH64_RELATIVE;
inline constexpr uint32_t kIndirectRelative = R_AARCH64_IRELATIVE;

inline const char* decoder_problem() { return nullptr; }

class Decoder {
public:
    Instruction next(Bytes code, uint64_t address);

private:
    uint64_t pages_[32] = {};  // what adrp last put in each register
    bool link_register_reused_ = false;
};

// b, bl, adr, and adrp with the add that follows it.
Reference far_reference(Bytes code, uint64_t address);
inline Reference short_reference(Bytes, uint64_t) { return {}; }

bool emit_patch(Emitter& out, uint64_t thunk);
void emit_thunk(Emitter& out, uint64_t hook, uint64_t hook_entry);
bool emit_displaced(Emitter& out, Bytes code, uint64_t address);

inline void flush_instructions(uintptr_t address, size_t size) {
    __builtin___clear_cache(reinterpret_cast<char*>(address), reinterpret_cast<char*>(address + size));
}
uintptr_t resolve_ifunc(uintptr_t resolver);

}  // namespace perfregion::arch::arm64
