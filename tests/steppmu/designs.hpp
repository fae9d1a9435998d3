// The designs of core. Codes are from perf's and the vendors' event lists, and generic events and constraints
// from Linux 6.12. None is taken from perfregion, whose table these are to check.
#pragma once
#include <linux/perf_event.h>

#include "tests/steppmu/design.hpp"

namespace designs {

using enum Source;

template <class Item>
void add(std::vector<Item>& list, const std::vector<Item>& more) {
    list.insert(list.end(), more.begin(), more.end());
}

constexpr Generic hardware(uint32_t config, uint64_t code) { return {PERF_TYPE_HARDWARE, config, code}; }
constexpr Generic reads(uint32_t cache, uint64_t code) { return {PERF_TYPE_HW_CACHE, cache, code}; }
constexpr Generic read_misses(uint32_t cache, uint64_t code) {
    return reads(cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16, code);
}
constexpr Generic writes(uint32_t cache, uint64_t code) {
    return reads(cache | PERF_COUNT_HW_CACHE_OP_WRITE << 8, code);
}
inline constexpr uint32_t kL1d = PERF_COUNT_HW_CACHE_L1D, kL1i = PERF_COUNT_HW_CACHE_L1I;
inline constexpr uint32_t kLlc = PERF_COUNT_HW_CACHE_LL;
inline constexpr uint32_t kDtlb = PERF_COUNT_HW_CACHE_DTLB, kItlb = PERF_COUNT_HW_CACHE_ITLB;

constexpr Constraint exactly(uint64_t code, CounterSet counters) { return {~0ULL, code, code, counters}; }
constexpr Constraint with_unit_mask(uint64_t code, CounterSet counters) {
    return {0xffff, code, code, counters};
}
constexpr Constraint events(uint64_t first, uint64_t last, CounterSet counters) {
    return {0xff, first, last, counters};
}

// No CPU in particular: any event on any counter.
inline Design plain() {
    return {.general = 6,
            .code_bits = 0xffff,
            .generics = {hardware(PERF_COUNT_HW_CPU_CYCLES, 0x3c), hardware(PERF_COUNT_HW_INSTRUCTIONS, 0xc0),
                         hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc4), reads(kL1d, 0x81d0)},
            .meanings = {{0x3c, cycles},
                         {0x76, cycles},
                         {0xc0, instructions},
                         {0xc2, branches},
                         {0xc4, branches},
                         {0x81d0, loads},
                         {0x82d0, stores}}};
}

inline Design intel(unsigned width, int general) {
    return {.width = width,
            .general = general,
            .code_bits = 0xffa4ffff,
            .generics = {hardware(PERF_COUNT_HW_CPU_CYCLES, 0x3c), hardware(PERF_COUNT_HW_INSTRUCTIONS, 0xc0),
                         hardware(PERF_COUNT_HW_CACHE_REFERENCES, 0x4f2e),
                         hardware(PERF_COUNT_HW_CACHE_MISSES, 0x412e),
                         hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc4),
                         hardware(PERF_COUNT_HW_BRANCH_MISSES, 0xc5),
                         hardware(PERF_COUNT_HW_REF_CPU_CYCLES, 0x0300), reads(kL1d, 0x81d0),
                         writes(kL1d, 0x82d0), reads(kDtlb, 0x81d0)},
            .meanings = {{0x3c, cycles},
                         {0x0300, cycles},
                         {0xc0, instructions},
                         {0xc4, branches},
                         {0xc5, branch_misses},
                         {0x81d0, loads},
                         {0x82d0, stores},
                         {0x4f2e, load_misses},
                         {0x412e, load_misses}},
            .constraints = {exactly(0xc0, fixed(0) | kAnyGeneral), exactly(0x3c, fixed(1) | kAnyGeneral),
                            exactly(0x0300, fixed(2))}};
}

// What the big cores share. 0x24 is L2_RQSTS.
inline Design intel_big(unsigned width, int general) {
    Design design = intel(width, general);
    add(design.meanings, {{0x02c2, retired_slots},
                          {0xc7, intel_fp_instructions},
                          {0xe724, load_misses},
                          {0x2724, load_misses}});
    return design;
}

// Ice Lake has Skylake's generic events.
inline void add_skylake_caches(Design& design) {
    add(design.generics, {read_misses(kL1d, 0x0151), read_misses(kL1i, 0x0283), reads(kLlc, 0x01b7),
                          read_misses(kLlc, 0x01b7), read_misses(kDtlb, 0x0e08), read_misses(kItlb, 0x0e85)});
    add(design.meanings, {{0x0151, load_misses}, {0x01b7, load_misses}});
}

inline void add_slots(Design& design) {
    add(design.meanings, {{0x0400, slots}, {0x01a4, slots}});
    add(design.constraints, {exactly(0x0400, fixed(3))});
}

// With SMT, which halves its counters.
inline Design skylake() {
    constexpr int kRecoveryCycles = 10;
    Design design = intel_big(4, 4);
    add_skylake_caches(design);
    add(design.meanings, {{0x019c, front_end_slots},
                          {0x010e, issued_slots, -4 * kRecoveryCycles},
                          {0x010d, silent, kRecoveryCycles},
                          {0x01c4, conditional_branches}});
    return design;
}

inline constexpr int kDroppedSlots = 12;

inline Design ice_lake() {
    Design design = intel_big(5, 8);
    add_skylake_caches(design);
    add_slots(design);
    add(design.meanings, {{0x019c, front_end_slots, kDroppedSlots},
                          {0x100d, silent, kDroppedSlots},
                          {0x02a4, back_end_slots, -5},
                          {0x104010d, branch_misses},
                          {0x11c4, conditional_branches}});
    add(design.constraints,
        {events(0x03, 0x0a, 0xf), events(0x1f, 0x28, 0xf), events(0x32, 0x32, 0xf), events(0x48, 0x56, 0xf),
         events(0x60, 0x8b, 0xf), with_unit_mask(0x04a3, 0xff), with_unit_mask(0x10a3, 0xff),
         with_unit_mask(0x14a3, 0xff), events(0xa3, 0xa3, 0xf), events(0xa8, 0xb0, 0xf),
         events(0xb7, 0xbd, 0xf), events(0xd0, 0xe6, 0xf), events(0xef, 0xf4, 0xf)});
    return design;
}

// From Golden Cove on.
inline Design cove(unsigned width, int general) {
    Design design = intel_big(width, general);
    add_slots(design);
    add(design.generics, {read_misses(kL1d, 0xe124), read_misses(kL1i, 0xe424), reads(kLlc, 0x012a),
                          read_misses(kLlc, 0x012a), read_misses(kDtlb, 0x0e12), read_misses(kItlb, 0x0e11)});
    add(design.meanings, {{0x02a4, back_end_slots}, {0xe124, load_misses}, {0x012a, load_misses}});
    add(design.constraints,
        {with_unit_mask(0x04a4, 0x1), with_unit_mask(0x08a4, 0x1), events(0xd0, 0xdf, 0xf)});
    return design;
}

// Redwood Cove is the same in all that is modelled.
inline Design golden_cove() {
    Design design = cove(6, 8);
    add(design.meanings, {{0x019c, front_end_slots, kDroppedSlots},
                          {0x10ad, silent, kDroppedSlots},
                          {0x11c4, conditional_branches}});
    add(design.constraints,
        {events(0x2e, 0x2e, 0xff), events(0x3c, 0x3c, 0xff), events(0x01, 0x8f, 0xf),
         with_unit_mask(0x01a3, 0xf), with_unit_mask(0x02a3, 0xf), with_unit_mask(0x08a3, 0xf),
         with_unit_mask(0x02cd, 0x1), events(0xce, 0xce, 0x1)});
    return design;
}

inline Design lion_cove() {
    Design design = cove(8, 10);
    add(design.meanings, {{0x019c, front_end_slots}});
    add(design.constraints,
        {events(0x20, 0x20, 0xf), with_unit_mask(0x012a, 0xf), with_unit_mask(0x012b, 0xf),
         with_unit_mask(0x0148, 0x4), with_unit_mask(0x0175, 0x4), with_unit_mask(0x08a3, 0x4),
         with_unit_mask(0x0ca3, 0x4), with_unit_mask(0x10a4, 0x8), with_unit_mask(0x01b1, 0x8),
         with_unit_mask(0x02cd, 0x3), with_unit_mask(0x00e0, 0xf)});
    return design;
}

// None of Intel's small cores has L1-dcache-load-misses.
inline Design atom(unsigned width, int general) {
    Design design = intel(width, general);
    add(design.generics, {read_misses(kL1i, 0x0280), reads(kLlc, 0x01b7), read_misses(kLlc, 0x01b7),
                          read_misses(kDtlb, 0x0e08), read_misses(kItlb, 0x0481)});
    add(design.meanings,
        {{0x71, front_end_slots}, {0x73, wasted_slots}, {0x74, back_end_slots}, {0x01b7, load_misses}});
    return design;
}

inline Design gracemont() {
    Design design = atom(5, 6);
    add(design.meanings, {{0xc2, retired_slots}});
    return design;
}

inline Design crestmont() {
    Design design = atom(6, 8);
    add(design.meanings, {{0x72, retired_slots}, {0xc8, atom_flops}});
    return design;
}

inline Design skymont() {
    Design design = crestmont();
    design.width = 8;
    add(design.meanings, {{0x019c, front_end_slots}, {0x02a4, back_end_slots}, {0x02c2, retired_slots}});
    add(design.constraints, {exactly(0x73, fixed(4) | kAnyGeneral), exactly(0x019c, fixed(5) | kAnyGeneral),
                             exactly(0x02c2, fixed(6) | kAnyGeneral)});
    return design;
}

// It has no LLC events. Its FLOPs take an even counter and the next.
inline Design zen(unsigned width) {
    return {.width = width,
            .general = 6,
            .code_bits = 0xfff84ffff,
            .generics = {hardware(PERF_COUNT_HW_CPU_CYCLES, 0x76), hardware(PERF_COUNT_HW_INSTRUCTIONS, 0xc0),
                         hardware(PERF_COUNT_HW_CACHE_REFERENCES, 0xff60),
                         hardware(PERF_COUNT_HW_CACHE_MISSES, 0x0964),
                         hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc2),
                         hardware(PERF_COUNT_HW_BRANCH_MISSES, 0xc3),
                         hardware(PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, 0xa9),
                         hardware(PERF_COUNT_HW_REF_CPU_CYCLES, 0x100000120), reads(kL1d, 0x40),
                         read_misses(kL1d, 0xc860), reads(kL1i, 0x80), read_misses(kL1i, 0x81),
                         reads(kDtlb, 0xff45), read_misses(kDtlb, 0xf045), reads(kItlb, 0x84),
                         read_misses(kItlb, 0xff85)},
            .meanings = {{0x76, cycles},
                         {0x100000120, cycles},
                         {0xc0, instructions},
                         {0xc2, branches},
                         {0xc3, branch_misses},
                         {0xd1, conditional_branches},
                         {0x40, loads},
                         {0xc860, load_misses},
                         {0xff60, load_misses},
                         {0xff64, load_misses},
                         {0x0964, load_misses},
                         {0x1000001a0, front_end_slots},
                         {0x100001ea0, back_end_slots},
                         {0x07aa, issued_slots},
                         {0xc1, retired_slots},
                         {0x03, amd_flops}},
            .constraints = {{0xf000000ff, 0x03, 0x03, 0x15, true}}};
}

// Of a mispredict's wasted cycles, so many show as stalls of the front end and of the back end.
struct Flush {
    int front_end, back_end;
};

// An operation stands for a whole cycle's slots, since the formulas use only the ratio of those two events.
// `false_stalls` is the erratum of early N2: a stalled slot too many in each cycle.
inline Design neoverse(int width, Flush flush, int false_stalls = 0) {
    const int flush_cycles = flush.front_end + flush.back_end;
    return {.width = static_cast<unsigned>(width),
            .general = 6,
            .code_bits = 0xffff,
            .generics = {hardware(PERF_COUNT_HW_CPU_CYCLES, 0x11), hardware(PERF_COUNT_HW_INSTRUCTIONS, 0x08),
                         hardware(PERF_COUNT_HW_CACHE_REFERENCES, 0x04),
                         hardware(PERF_COUNT_HW_CACHE_MISSES, 0x03),
                         hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0x21),
                         hardware(PERF_COUNT_HW_BRANCH_MISSES, 0x10),
                         hardware(PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, 0x23),
                         hardware(PERF_COUNT_HW_STALLED_CYCLES_BACKEND, 0x24), reads(kL1d, 0x04),
                         read_misses(kL1d, 0x03), reads(kL1i, 0x14), read_misses(kL1i, 0x01),
                         reads(kLlc, 0x36), read_misses(kLlc, 0x37), reads(kDtlb, 0x25),
                         read_misses(kDtlb, 0x05), reads(kItlb, 0x26), read_misses(kItlb, 0x02)},
            .meanings = {{0x11, cycles},
                         {0x08, instructions},
                         {0x21, branches},
                         {0x10, branch_misses},
                         {0x04, loads},
                         {0x25, loads},
                         {0x03, load_misses},
                         {0x16, load_misses},
                         {0x17, load_misses},
                         {0x36, load_misses},
                         {0x37, load_misses},
                         {0x3a, instructions},
                         {0x3b, instructions, kWastedCycles - flush_cycles},
                         {0x3d, back_end_slots, width * flush.back_end},
                         {0x3e, front_end_slots, width * flush.front_end, false_stalls},
                         {0x3f, stalled_slots, width * flush_cycles, false_stalls},
                         {0x80c1, flops}},
            .constraints = {exactly(0x11, fixed(0) | kAnyGeneral)}};
}

// N3 and V3 count the cycles of a flush, where the others take them to be 4.
inline Design neoverse_3(int width) {
    constexpr int kFlushCycles = 9;
    Design design = neoverse(width, {kFlushCycles, 0});
    add(design.meanings, {{0x8162, silent, kFlushCycles}});
    return design;
}

}  // namespace designs
