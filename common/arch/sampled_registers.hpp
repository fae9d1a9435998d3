// The general registers, as a sample brings them.
#pragma once
#include <array>
#include <cstdint>
#include <utility>

namespace perfregion::arch {

#ifdef __x86_64__

// The bits of asm/perf_regs.h, without the instruction pointer, the flags and the segments.
inline constexpr uint64_t kSampledRegisterMask = 0xff00ff;
using SampledRegisters = std::array<uint64_t, 16>;

inline SampledRegisters in_dwarf_order(SampledRegisters sampled) {
    std::swap(sampled[1], sampled[3]);  // rbx and rdx
    return sampled;
}

#else

inline constexpr uint64_t kSampledRegisterMask = 0xffffffff;
using SampledRegisters = std::array<uint64_t, 32>;

inline SampledRegisters in_dwarf_order(const SampledRegisters& sampled) { return sampled; }

#endif

}  // namespace perfregion::arch
