#include "events/meanings.hpp"

namespace perfregion {
namespace {

struct Meaning {
    std::string_view name;
    std::string_view on_intel;
    std::string_view on_amd;
    std::string_view on_arm;
};

// docs/reference/events.md has the same table.
constexpr Meaning kMeanings[] = {
    {"branch-misses", "Mispredicted branches that retired", "Mispredicted branches that retired",
     "Mispredicted branches, speculative ones too"},
    {"cache-references", "Requests to the last-level cache", "Requests to the L2 cache",
     "Accesses to the L1 data cache"},
    {"cache-misses", "Misses of the last-level cache", "Misses of the L2 cache",
     "Refills of the L1 data cache"},
    {"L1-dcache-loads", "Loads that retired", "Accesses to the L1 data cache, stores too",
     "Accesses to the L1 data cache, stores too"},
    {"L1-dcache-load-misses",
     "Lines replaced in the L1 data cache; from Golden Cove on, demand reads that reach L2",
     "Requests to L2 from misses of the L1 data cache", "Refills of the L1 data cache, for stores too"},
    {"LLC-loads", "Demand reads that reach the last-level cache", "", "Reads of the last-level cache"},
    {"LLC-load-misses", "Demand reads that miss the last-level cache", "",
     "Reads that miss the last-level cache"},
    {"dTLB-loads", "Loads that retired", "Misses of the first-level data TLB",
     "Accesses to the first-level data TLB"},
    {"dTLB-load-misses", "Page walks for loads", "Page walks for data",
     "Refills of the first-level data TLB"},
    {"iTLB-loads", "Hits in the second-level TLB, for code", "Hits in the second-level TLB, for code",
     "Accesses to the first-level instruction TLB"},
    {"iTLB-load-misses", "Page walks for code", "Page walks for code",
     "Refills of the first-level instruction TLB"},
};

}  // namespace

std::string_view meaning_on(Vendors vendor, std::string_view generic_name) {
    for (const Meaning& meaning : kMeanings) {
        if (meaning.name != generic_name) continue;
        if (vendor == vendor::kIntel) return meaning.on_intel;
        if (vendor == vendor::kAmd) return meaning.on_amd;
        if (vendor == vendor::kArm) return meaning.on_arm;
    }
    return {};
}

}  // namespace perfregion
