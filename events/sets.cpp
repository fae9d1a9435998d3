#include "events/sets.hpp"

#include "common/base/strings.hpp"
#include "events/portable.hpp"

namespace perfregion {
namespace {

struct PurposeSet {
    std::string_view name;
    std::string_view description;
    std::string_view always;
    // Vendors divide these up differently. Those that this CPU has are taken, or else the first, so that
    // the report says what is missing.
    std::string_view where_mapped;
};

constexpr PurposeSet kPurposeSets[] = {
    {"cache",
     "Misses at each level of cache",
     "instructions,L1-dcache-loads,L1-dcache-load-misses,L2-references,L2-misses,LLC-loads,LLC-load-misses",
     {}},
    {"branch", "Branch prediction", "instructions,branches,branch-misses", {}},
    {"tlb", "Address translation", "instructions,dTLB-loads,dTLB-load-misses,iTLB-load-misses", {}},
    {"stalls", "Where the cycles went", "instructions,cycles,frontend-stalls,memory-stalls",
     "total-stalls,backend-stalls"},
    {"flops", "Floating-point work", "instructions,cycles",
     "fp-ops,fp-x1,fp-x2,fp-x4,fp-x8,fp-x16,fp-fixed-ops,fp-scalable-ops"},
};

EventList members_of(const PurposeSet& set, std::string_view modifier) {
    EventList list;
    const auto add = [&](std::string_view name) { list.append(list.empty() ? "" : ",", name, modifier); };
    for (std::string_view rest = set.always; !rest.empty();) add(take_field(rest, ','));
    bool any = false;
    for (std::string_view rest = set.where_mapped; !rest.empty();) {
        const std::string_view name = take_field(rest, ',');
        if (Event event; encode_portable(name, event) && event.refusal.empty()) {
            add(name);
            any = true;
        }
    }
    if (std::string_view rest = set.where_mapped; !any && !rest.empty()) add(take_field(rest, ','));
    return list;
}

}  // namespace

std::optional<EventList> expand_set(std::string_view name) {
    const std::string_view stem = trimmed(take_field(name, ':'));
    for (const PurposeSet& set : kPurposeSets) {
        if (!equal_ignoring_case(stem, set.name)) continue;
        // A modifier that is cut short here is a bad one, which the members then report.
        const Text<8> modifier(name.empty() ? "" : ":", trimmed(name));
        return members_of(set, modifier.overflowed() ? ":?" : modifier.view());
    }
    return std::nullopt;
}

void for_each_set_name(NameVisitor visit) {
    for (const PurposeSet& set : kPurposeSets) visit(set.name, set.description);
}

}  // namespace perfregion
