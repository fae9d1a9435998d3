// The general registers, as a sample brings them.
#pragma once
#include <array>
#include <cstdint>
#include <utility>

namespace perfregion::arch {

#ifdef __x86_64__

// The bits of asm/perf_regs.h, without the instruction pointer, the flags and the segments.
inline constexpr uint64_t kSampledRegisterMask = 0xff00ff;
using Registers = std::array<uint64_t, 16>;

inline Registers in_dwarf_order(Registers sampled) {
    std::swap(sampled[1], sampled[3]);  // rbx and rdx
    return sampled;
}
inline uint64_t without_signature(uint64_t return_address) { return return_address; }

#else

inline constexpr uint64_t kSampledRegisterMask = 0xffffffff;
using Registers = std::array<uint64_t, 32>;

inline Registers in_dwarf_order(const Registers& sampled) { return sampled; }
// That of pointer authentication.
inline uint64_t without_signature(uint64_t return_address) { return return_address << 16 >> 16; }

#endif

}  // namespace perfregion::arch
