// Integer arithmetic with x86's flags. The tracer runs the very instruction, so no flag is modelled.
#pragma once
#include <Zydis/Zydis.h>

#include <cstdint>
#include <optional>

namespace alu {

inline constexpr uint64_t kStatusFlags = 0x8d5;

struct Result {
    uint64_t value;
    uint64_t flags;
};

// The lea keeps the pushes out of the red zone.
#define STEPPMU_RUN(text)                                                                           \
    asm("lea -128(%%rsp), %%rsp; push %[f]; popf; " text "; pushf; pop %[f]; lea 128(%%rsp), %%rsp" \
        : [a] "+r"(a), [f] "+r"(flags)                                                              \
        : [b] "c"(b)                                                                                \
        : "cc");                                                                                    \
    return Result { a, flags }

template <class Word>
std::optional<Result> apply(ZydisMnemonic mnemonic, Word a, Word b, uint64_t flags) {
    // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their assembly text
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ADD: STEPPMU_RUN("add %[b], %[a]");
    case ZYDIS_MNEMONIC_ADC: STEPPMU_RUN("adc %[b], %[a]");
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_SUB: STEPPMU_RUN("sub %[b], %[a]");
    case ZYDIS_MNEMONIC_SBB: STEPPMU_RUN("sbb %[b], %[a]");
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND: STEPPMU_RUN("and %[b], %[a]");
    case ZYDIS_MNEMONIC_OR: STEPPMU_RUN("or %[b], %[a]");
    case ZYDIS_MNEMONIC_XOR: STEPPMU_RUN("xor %[b], %[a]");
    case ZYDIS_MNEMONIC_SHL: STEPPMU_RUN("shl %%cl, %[a]");
    case ZYDIS_MNEMONIC_SHR: STEPPMU_RUN("shr %%cl, %[a]");
    case ZYDIS_MNEMONIC_SAR: STEPPMU_RUN("sar %%cl, %[a]");
    case ZYDIS_MNEMONIC_ROL: STEPPMU_RUN("rol %%cl, %[a]");
    case ZYDIS_MNEMONIC_ROR: STEPPMU_RUN("ror %%cl, %[a]");
    case ZYDIS_MNEMONIC_INC: STEPPMU_RUN("inc %[a]");
    case ZYDIS_MNEMONIC_DEC: STEPPMU_RUN("dec %[a]");
    case ZYDIS_MNEMONIC_NEG: STEPPMU_RUN("neg %[a]");
    case ZYDIS_MNEMONIC_NOT: STEPPMU_RUN("not %[a]");
    default: break;
    }
    if constexpr (sizeof(Word) > 1) {
        if (mnemonic == ZYDIS_MNEMONIC_IMUL) {
            STEPPMU_RUN("imul %[b], %[a]");
        }
        if (mnemonic == ZYDIS_MNEMONIC_BSR && b != 0) {  // of 0, it writes no register at all
            STEPPMU_RUN("bsr %[b], %[a]");
        }
    }
    // NOLINTEND(bugprone-branch-clone)
    return std::nullopt;
}

#undef STEPPMU_RUN

inline std::optional<Result> apply(ZydisMnemonic mnemonic, int bits, uint64_t a, uint64_t b, uint64_t flags) {
    flags &= kStatusFlags;
    switch (bits) {
    case 8: return apply<uint8_t>(mnemonic, a, b, flags);
    case 16: return apply<uint16_t>(mnemonic, a, b, flags);
    case 32: return apply<uint32_t>(mnemonic, a, b, flags);
    default: return apply<uint64_t>(mnemonic, a, b, flags);
    }
}

// The condition in the low four bits of the opcode of a jcc, setcc or cmovcc.
inline bool holds(uint8_t opcode, uint64_t flags) {
    const bool carry = flags & 0x1, parity = flags & 0x4, zero = flags & 0x40, sign = flags & 0x80,
               overflow = flags & 0x800;
    const bool less = sign != overflow;
    const bool conditions[] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
    return conditions[(opcode >> 1) & 7] != ((opcode & 1) != 0);
}

}  // namespace alu
