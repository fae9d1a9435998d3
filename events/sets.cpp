#include "events/sets.hpp"

#include "common/base/strings.hpp"
#include "events/designs.hpp"
#include "events/portable.hpp"

namespace perfregion {
namespace {

struct PurposeSet {
    std::string_view name;
    std::string_view description;
    std::string_view always;
    // Vendors divide these up differently. Those that this CPU has are taken, or else the first, so that
    // the report says what is missing.
    std::string_view where_mapped = {};
    std::string_view on_amd = {};  // whose dTLB-loads are no accesses
};

constexpr std::string_view kTopDownSet = "topdown";

constexpr PurposeSet kPurposeSets[] = {
    {kTopDownSet, "Why it is slow: the shares of retiring, bad speculation, front end and back end", {}},
    {"cache", "Misses at each level of cache",
     "instructions,L1-dcache-loads,L1-dcache-load-misses,L2-references,L2-misses,LLC-loads,LLC-load-misses"},
    {"branch", "Branch prediction", "instructions,branches,branch-misses"},
    {"tlb",
     "Address translation",
     "instructions,dTLB-loads,dTLB-load-misses,iTLB-load-misses",
     {},
     "L1-dcache-loads"},
    {"stalls", "Where the cycles went", "instructions,cycles,frontend-stalls,memory-stalls",
     "total-stalls,backend-stalls"},
    {"flops", "Floating-point work, and its rate", "instructions,cycles",
     "fp-ops,fp-x1,fp-x2,fp-x4,fp-x8,fp-x16,fp-fixed-ops,fp-scalable-ops"},
};

void add_names(EventList& list, std::string_view names, std::string_view modifier) {
    while (!names.empty()) list.append(list.empty() ? "" : ",", take_field(names, ','), modifier);
}

SetMembers members_of(const PurposeSet& set, std::string_view modifier) {
    SetMembers members;
    add_names(members.needed, set.always, modifier);
    if (!set.on_amd.empty() && vendor_of(cpu_id().view()) == vendor::kAmd)
        add_names(members.needed, set.on_amd, modifier);
    bool any = false;
    for (std::string_view rest = set.where_mapped; !rest.empty();) {
        const std::string_view name = take_field(rest, ',');
        if (Event event; encode_portable(name, event) && event.refusal.empty()) {
            add_names(members.needed, name, modifier);
            any = true;
        }
    }
    if (std::string_view rest = set.where_mapped; !any)
        add_names(members.needed, take_field(rest, ','), modifier);
    return members;
}

// A hybrid's core types may have one name for different things, so there each name has its PMU.
template <class Visit>
void for_each_topdown_member(Visit visit) {
    for_each_core([&](const Core& core) {
        if (core.design == nullptr) return;
        const bool is_hybrid = core.pmu != nullptr && core.pmu->name().starts_with("cpu_");
        for_each_topdown_event(core.design->topdown, [&](const TopDownEvent& event) {
            const EventName name =
                is_hybrid ? EventName(core.pmu->name(), '/', event.name, '/') : EventName(event.name);
            visit(name.view(), event, *core.design);
        });
    });
}

SetMembers topdown_members(std::string_view modifier) {
    SetMembers members;
    for_each_topdown_member([&](std::string_view name, const TopDownEvent&, const Design&) {
        add_names(members.needed, name, modifier);
    });
    if (!members.needed.empty()) {
        add_names(members.optional, "instructions", modifier);
        return members;
    }
    add_names(members.needed, "instructions,cycles", modifier);
    const CpuId id = cpu_id();
    const Design* design = design_of(id.view());
    members.lack = design != nullptr
                       ? Problem(design->name, " cores (", id, ") have no events for top-down")
                       : Problem("perfregion knows no events for top-down on this CPU (", id, ")");
    members.lack.append(
        ". Intel has them from Skylake on, AMD from Zen 4, and Neoverse from V1 and N2; use -e stalls");
    return members;
}

}  // namespace

std::optional<SetMembers> expand_set(std::string_view name) {
    const std::string_view stem = trimmed(take_field(name, ':'));
    for (const PurposeSet& set : kPurposeSets) {
        if (!equal_ignoring_case(stem, set.name)) continue;
        // A modifier that is cut short here is a bad one, which the members then report.
        const Text<8> written(name.empty() ? "" : ":", trimmed(name));
        const std::string_view modifier = written.overflowed() ? ":?" : written.view();
        return set.name == kTopDownSet ? topdown_members(modifier) : members_of(set, modifier);
    }
    return std::nullopt;
}

void for_each_set_name(NameVisitor visit) {
    for (const PurposeSet& set : kPurposeSets) visit(set.name, set.description);
}

void for_each_topdown_name(NameVisitor visit) {
    for_each_topdown_member([&](std::string_view name, const TopDownEvent& event, const Design& design) {
        if (event.code) visit(name, EventName("For topdown on ", design.name).view());
    });
}

}  // namespace perfregion
