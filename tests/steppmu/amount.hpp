// How much one retired instruction adds to an event.
#pragma once
#include <bit>

#include "tests/steppmu/design.hpp"

// FP_ARITH_INST_RETIRED has a bit for double and one for single at each size: scalar, 128, 256 and 512 bits.
inline unsigned intel_fp_instructions(const Flops& flops, unsigned unit_mask) {
    if (flops.elements == 0) return 0;
    const unsigned size = std::bit_width(flops.bits() / 128);
    const unsigned bit = 2 * size + (flops.is_double ? 0 : 1);
    return (unit_mask >> bit & 1) * flops.on_each_element();
}

inline unsigned atom_flops(const Flops& flops, unsigned unit_mask) {
    return unit_mask & (flops.is_double ? 1 : 2) ? flops.total() : 0;
}

// The top three bits are Zen 5's choice of one type: 0 for all, and from 2 on scalar and packed single, then
// scalar and packed double.
inline unsigned amd_flops(const Flops& flops, unsigned unit_mask) {
    const unsigned type = (flops.is_double ? 4 : 2) + (flops.elements > 1 ? 1 : 0);
    const unsigned chosen = unit_mask >> 5;
    if (chosen != 0 && chosen != type) return 0;
    return (unit_mask >> flops.kind & 1) * flops.total();
}

inline unsigned amount_of_source(const Meaning& meaning, const Retired& did, const Cycles& cycles,
                                 unsigned width) {
    const unsigned unit_mask = meaning.code >> 8 & 0xff;
    switch (meaning.source) {
    case Source::instructions: return 1;
    case Source::cycles: return cycles.total();
    case Source::branches: return did.branches;
    case Source::conditional_branches: return did.conditional;
    case Source::loads: return did.loads;
    case Source::stores: return did.stores;
    case Source::branch_misses: return did.mispredicted;
    case Source::load_misses: return did.missed;
    case Source::slots: return width * cycles.total();
    case Source::retired_slots: return width * cycles.retiring;
    case Source::wasted_slots: return width * cycles.bad_speculation;
    case Source::issued_slots: return width * (cycles.retiring + cycles.bad_speculation);
    case Source::front_end_slots: return width * cycles.front_end;
    case Source::back_end_slots: return width * cycles.back_end;
    case Source::stalled_slots: return width * (cycles.front_end + cycles.back_end);
    case Source::flops: return did.flops.total();
    case Source::intel_fp_instructions: return intel_fp_instructions(did.flops, unit_mask);
    case Source::atom_flops: return atom_flops(did.flops, unit_mask);
    case Source::amd_flops: return amd_flops(did.flops, unit_mask);
    default: return 0;
    }
}

inline unsigned amount_of(const Meaning& meaning, const Retired& did, const Design& design) {
    const Cycles cycles = design.width == 0 ? plain_cycles_of(did) : pipeline_cycles_of(did);
    const int error = meaning.for_each_mispredict * did.mispredicted +
                      meaning.for_each_cycle * static_cast<int>(cycles.total());
    return amount_of_source(meaning, did, cycles, design.width) + error;
}
