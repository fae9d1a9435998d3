#include "events/designs.hpp"

namespace perfregion {
namespace {

struct IdParts {
    std::string_view family;
    std::optional<uint64_t> model;
    std::string_view end;
};

IdParts parts_of(std::string_view id) {
    const std::string_view family = first_chars(id, id.find('-', id.find('-') + 1));
    std::string_view rest = after_chars(id, family.size() + 1);
    const auto model = parse_unsigned(take_field(rest, '-'), 16);
    return {family, model, rest};
}

bool has_family(const Design& design, std::string_view family) {
    for (std::string_view rest = design.families; !rest.empty();) {
        if (equal_ignoring_case(take_field(rest, ' '), family)) return true;
    }
    return false;
}

bool has_model(const Design& design, uint64_t model, std::string_view end) {
    const bool is_small_core = end.starts_with("cpu_");
    for (std::string_view rest = design.models; !rest.empty();) {
        std::string_view only_for = take_field(rest, ' ');
        std::string_view range = take_field(only_for, '@');
        if (only_for.empty() ? is_small_core : !equal_ignoring_case(only_for, end)) continue;
        const uint64_t first = parse_unsigned(take_field(range, '-'), 16).value_or(0);
        if (first <= model && model <= parse_unsigned(range, 16).value_or(first)) return true;
    }
    return false;
}

std::optional<uint64_t> topdown_code_on(const Design& design, std::string_view name) {
    std::optional<uint64_t> code;
    for_each_topdown_event(design.topdown, [&](const TopDownEvent& event) {
        if (equal_ignoring_case(event.name, name)) code = event.code;
    });
    return code;
}

}  // namespace

const Design* design_of(std::string_view core_id) {
    const auto [family, model, end] = parts_of(core_id);
    for (const Design& design : all_designs()) {
        if (model && has_family(design, family) && has_model(design, *model, end)) return &design;
    }
    return nullptr;
}

std::optional<uint64_t> code_on(const Design* design, std::string_view name) {
    if (design == nullptr) return std::nullopt;
    for (std::string_view rest = design->portable; !rest.empty();) {
        std::string_view code = take_field(rest, ' ');
        if (equal_ignoring_case(take_field(code, '='), name)) return parse_unsigned(code, 16);
    }
    return topdown_code_on(*design, name);
}

std::optional<char> topdown_letter_of(std::string_view name) {
    std::optional<char> letter;
    for (const Design& design : all_designs()) {
        for_each_topdown_event(design.topdown, [&](const TopDownEvent& event) {
            if (event.code && equal_ignoring_case(event.name, name)) letter = event.letter.front();
        });
    }
    return letter;
}

}  // namespace perfregion
