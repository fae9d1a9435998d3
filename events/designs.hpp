// What perfregion knows of each design of core. The rows are in design_table.cpp.
#pragma once
#include <optional>
#include <span>
#include <string_view>

#include "common/base/strings.hpp"
#include "events/cpu_model.hpp"
#include "events/pmu.hpp"

namespace perfregion {

// The formulas are over the events' letters, and give slots: chances to issue one operation.
struct TopDown {
    // LETTER=NAME=CODE, with the vendor's name; or LETTER=NAME for a generic event.
    std::string_view events;
    std::string_view slots;
    std::string_view retiring;
    std::string_view bad_speculation;
    std::string_view frontend_bound;
    std::string_view backend_bound;
    std::string_view with_a_sibling = {};  // what a busy thread on the same core does to the shares

    bool operator==(const TopDown&) const = default;
};

// The events of these letters count in every program. The others are corrections, and may be rare.
inline constexpr std::string_view kCommonLetters = "SCFBRAIP";
// Every design has this letter for the operations that retired.
inline constexpr std::string_view kRetiredLetter = "R";

// The formulas are over portable events, and give floating-point operations.
struct Flops {
    std::string_view all;
    std::string_view vectorised = {};  // if the core can tell

    bool operator==(const Flops&) const = default;
};

// Lists are separated by spaces, and numbers are hexadecimal.
struct Design {
    std::string_view name;
    std::string_view families;  // how a CpuId starts
    std::string_view models;    // numbers and ranges; MODEL@END is only for an id with that last part
    std::string_view portable;  // NAME=CODE
    Flops flops = {};
    TopDown topdown = {};
};

std::span<const Design> all_designs();

// Null if it is not in the table.
const Design* design_of(std::string_view core_id);

struct TopDownEvent {
    std::string_view letter;
    std::string_view name;
    std::optional<uint64_t> code;  // none for a generic event
};

template <class Visit>
void for_each_topdown_event(const TopDown& topdown, Visit visit) {
    for (std::string_view rest = topdown.events; !rest.empty();) {
        std::string_view fields = take_field(rest, ' ');
        const std::string_view letter = take_field(fields, '=');
        const std::string_view name = take_field(fields, '=');
        visit(TopDownEvent{letter, name, parse_unsigned(fields, 16)});
    }
}

// Of a portable event, or of one of the design's top-down events.
std::optional<uint64_t> code_on(const Design* design, std::string_view name);

// The letter that some design gives to the event of this name, if it has a code for it.
std::optional<char> topdown_letter_of(std::string_view name);
inline bool is_topdown_event(std::string_view name) { return topdown_letter_of(name).has_value(); }

// One core type of this machine.
struct Core {
    const Pmu* pmu;  // null if sysfs describes none
    CpuId id;
    const Design* design;
};

inline Core core_of(const Pmu& pmu) {
    const CpuId id = core_id(pmu.name(), pmu.cpus().view());
    return {&pmu, id, design_of(id.view())};
}

template <class Visit>
void for_each_core(Visit visit) {
    bool is_described = false;
    for_each_core_pmu([&](const Pmu& pmu) {
        is_described = true;
        visit(core_of(pmu));
    });
    if (is_described) return;
    const CpuId id = cpu_id();
    visit(Core{nullptr, id, design_of(id.view())});
}

}  // namespace perfregion
