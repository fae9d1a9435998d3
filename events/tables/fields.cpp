#include "events/tables/fields.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "common/base/strings.hpp"

namespace perfregion::tables {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPlainFields[] = {{"CounterMask", "cmask"},
                                                                          {"Invert", "inv"},
                                                                          {"EdgeDetect", "edge"},
                                                                          {"AnyThread", "any"},
                                                                          {"Equal", "eq"}};

// They are part of an event's code, but no core has them.
constexpr std::string_view kForeignFields[] = {"Filter",   "EventidCode", "PortMask",   "FCMask",
                                               "NodeType", "RdWrMask",    "EnAllCores", "EnAllSlices",
                                               "SliceId",  "ThreadMask"};

constexpr std::pair<uint64_t, std::string_view> kRegisterFields[] = {
    {0x1a6, "offcore_rsp"},   {0x1a7, "offcore_rsp"},   {0x3f6, "ldlat"},         {0x3f7, "frontend"},
    {0x3e0, "offmodule_rsp"}, {0x3e1, "offmodule_rsp"}, {0x3e2, "offmodule_rsp"}, {0x3e3, "offmodule_rsp"}};

struct Selection {
    uint64_t event;
    uint64_t umask;
};

// The tables number Intel's fixed counters in ways of their own. The kernel knows them by these codes.
constexpr std::pair<std::string_view, Selection> kFixedCounters[] = {
    {"inst_retired.any", {0xc0, 0}},
    {"cpu_clk_unhalted.thread", {0x3c, 0}},
    {"cpu_clk_unhalted.core", {0x3c, 0}},
    {"cpu_clk_unhalted.thread_any", {0x3c, 0}},
    {"cpu_clk_unhalted.ref", {0, 3}},
    {"cpu_clk_unhalted.ref_tsc", {0, 3}},
    {"inst_retired.prec_dist", {0, 1}},
    {"topdown.slots", {0, 4}},
    {"topdown_bad_speculation.all", {0x73, 0}},
    {"topdown_fe_bound.all", {0x9c, 1}},
    {"topdown_retiring.all", {0xc2, 2}}};

std::string_view text_of(const Fields& fields, std::string_view key) {
    const auto found = fields.find(key);
    return found != fields.end() ? trimmed(found->second) : "";
}

std::string lowered(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower_case);
    return result;
}

// Of several that a comma divides, the first: the kernel moves an event to the others as it needs to.
std::optional<uint64_t> number_of(const Fields& fields, std::string_view key) {
    if (!fields.contains(key)) return std::nullopt;
    std::string_view list = text_of(fields, key);
    const std::string_view first = trimmed(take_field(list, ','));
    const bool is_hexadecimal = equal_ignoring_case(first_chars(first, 2), "0x");
    const auto number = is_hexadecimal ? parse_unsigned(after_chars(first, 2), 16) : parse_unsigned(first);
    if (number) return number;
    throw std::invalid_argument(fmt::format("{} is {}, and not a number of up to 64 bits", key,
                                            in_quotes(first_chars(text_of(fields, key), 40)).view()));
}

// A field that has its bits above the lowest 8 under a second key.
uint64_t extended_number_of(const Fields& fields, std::string_view key, std::string_view extension) {
    const uint64_t high = number_of(fields, extension).value_or(0);
    if (high > UINT32_MAX) throw std::invalid_argument(fmt::format("{} is too large", extension));
    return number_of(fields, key).value_or(0) | high << 8;
}

std::optional<Selection> selection_of(const Fields& fields, std::string_view name) {
    const Selection given{extended_number_of(fields, "EventCode", "ExtSel"),
                          extended_number_of(fields, "UMask", "UMaskExt")};
    constexpr uint64_t kFixedOnBonnell = 0xa;
    for (const auto& [fixed_name, selection] : kFixedCounters) {
        if (name == fixed_name && (given.event == 0 || given.event == kFixedOnBonnell)) return selection;
    }
    const bool is_fixed = text_of(fields, "Counter").starts_with("Fixed") && given.umask != 0;
    if (fields.contains("EventCode") || is_fixed) return given;
    return std::nullopt;
}

void add_term(std::string_view field, uint64_t value, Entry& entry) {
    if (value != 0) entry.terms.push_back({field, value});
}

void add_register_term(const Fields& fields, Entry& entry) {
    const uint64_t index = number_of(fields, "MSRIndex").value_or(0);
    const uint64_t value = number_of(fields, "MSRValue").value_or(0);
    if (index == 0 && value == 0) return;
    for (const auto& [known, field] : kRegisterFields) {
        if (known == index) return add_term(field, value, entry);
    }
    entry.refusal = fmt::format("it sets the register {:#x}, which perfregion does not know", index);
}

void add_terms(const Fields& fields, Entry& entry) {
    if (const auto whole = number_of(fields, "ConfigCode")) {
        add_term("config", *whole, entry);
    } else if (const auto selection = selection_of(fields, entry.name)) {
        add_term("event", selection->event, entry);
        add_term("umask", selection->umask, entry);
    } else {
        entry.refusal = "its table gives it no EventCode";
    }
    for (const auto& [key, field] : kPlainFields) add_term(field, number_of(fields, key).value_or(0), entry);
    add_register_term(fields, entry);
    for (const std::string_view key : kForeignFields) {
        const std::string_view value = text_of(fields, key);
        const bool is_unset = value.find_first_not_of("0x") == std::string_view::npos || value == "null";
        if (!is_unset) entry.refusal = fmt::format("it has a {}, which perfregion cannot encode", key);
    }
}

// On one line, and with nothing that a terminal would obey.
std::string description_of(const Fields& fields) {
    std::string text(text_of(fields, "BriefDescription"));
    if (text.empty()) text = text_of(fields, "PublicDescription");
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    std::ranges::replace_if(text, is_control, ' ');
    return text;
}

}  // namespace

std::optional<Entry> entry_of(const Fields& fields) {
    Entry entry;
    entry.standard = lowered(text_of(fields, "ArchStdEvent"));
    entry.name = lowered(text_of(fields, "EventName"));
    entry.is_metric = entry.name.empty() && (fields.contains("MetricName") || fields.contains("MetricExpr"));
    if (entry.is_metric) {
        entry.name = lowered(text_of(fields, "MetricName"));
        return entry;
    }
    if (entry.name.empty() && entry.standard.empty()) {
        if (fields.contains("EventCode")) throw std::invalid_argument("it has no EventName");
        return std::nullopt;
    }
    entry.description = description_of(fields);
    entry.unit = text_of(fields, "Unit");
    if (entry.unit == "cpu" || entry.unit == "core" || entry.unit == "default_core") entry.unit.clear();
    if (entry.is_of_a_core() && entry.standard.empty()) add_terms(fields, entry);
    return entry;
}

}  // namespace perfregion::tables
