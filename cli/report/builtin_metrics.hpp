// The metrics that every report has, wherever their inputs were counted.
#pragma once
#include <string_view>

namespace perfregion {

struct BuiltinMetric {
    std::string_view key;
    std::string_view formula;  // of canonical names, without modifiers
    std::string_view group;    // the table's title and heading
    std::string_view title;
    bool is_share = false;
};

// Of the rows with one key, the first whose events were counted is used.
inline constexpr BuiltinMetric kBuiltinMetrics[] = {
    {"ipc", "instructions / cycles", "", "IPC"},
    {"ghz", "cycles / time", "", "GHz"},
    {"l1_miss_ratio", "L1-dcache-load-misses / L1-dcache-loads", "L1 miss", "ratio", true},
    {"l1_mpki", "1000 * L1-dcache-load-misses / instructions", "L1 miss", "MPKI"},
    {"l1i_miss_ratio", "L1-icache-load-misses / L1-icache-loads", "L1i miss", "ratio", true},
    {"l1i_mpki", "1000 * L1-icache-load-misses / instructions", "L1i miss", "MPKI"},
    {"l2_miss_ratio", "L2-misses / L2-references", "L2 miss", "ratio", true},
    {"l2_mpki", "1000 * L2-misses / instructions", "L2 miss", "MPKI"},
    {"llc_miss_ratio", "LLC-load-misses / LLC-loads", "LLC miss", "ratio", true},
    {"llc_miss_ratio", "cache-misses / cache-references", "LLC miss", "ratio", true},
    {"llc_mpki", "1000 * LLC-load-misses / instructions", "LLC miss", "MPKI"},
    {"llc_mpki", "1000 * cache-misses / instructions", "LLC miss", "MPKI"},
    {"dtlb_miss_ratio", "dTLB-load-misses / dTLB-loads", "dTLB miss", "ratio", true},
    {"dtlb_miss_ratio", "dTLB-load-misses / L1-dcache-loads", "dTLB miss", "ratio", true},
    {"dtlb_mpki", "1000 * dTLB-load-misses / instructions", "dTLB miss", "MPKI"},
    {"itlb_miss_ratio", "iTLB-load-misses / iTLB-loads", "iTLB miss", "ratio", true},
    {"itlb_mpki", "1000 * iTLB-load-misses / instructions", "iTLB miss", "MPKI"},
    {"branch_miss_ratio", "branch-misses / branches", "branch miss", "ratio", true},
    {"branch_mpki", "1000 * branch-misses / instructions", "branch miss", "MPKI"},
};

}  // namespace perfregion
