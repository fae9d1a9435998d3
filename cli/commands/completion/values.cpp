#include "cli/commands/completion/values.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>

#include "cli/commands/list/catalog.hpp"
#include "cli/formats/diff/formats.hpp"
#include "cli/formats/formats.hpp"
#include "cli/report/builtin_metrics.hpp"
#include "cli/report/diff/comparison.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

using Suggestions = std::vector<Suggestion>;

template <class Names = std::initializer_list<const char*>, class Projection = std::identity>
Suggestions undescribed(const Names& names, Projection name_of_item = {}) {
    Suggestions suggestions;
    for (const auto& item : names) suggestions.push_back({std::string(std::invoke(name_of_item, item))});
    return suggestions;
}

// Also those that this machine cannot count: the simulator may, or the machine that made a recording.
Suggestions event_names(bool with_sets, std::string_view suffix = {}) {
    Suggestions suggestions;
    for (CatalogEntry& entry : event_catalog()) {
        if (with_sets || std::string_view(entry.section) != kSetsSection)
            suggestions.push_back({entry.name.append(suffix), std::move(entry.description)});
    }
    return suggestions;
}

Suggestions format_names(std::string_view command) {
    if (command == "diff") return undescribed(diff::kFormats, &diff::Format::name);
    if (command == "calibrate") return undescribed({"table", "json"});
    return undescribed(kFormats, &Format::name);
}

Suggestions mode_names() {
    Suggestions suggestions;
    for (const Mode mode : kModes) suggestions.push_back({name_of(mode)});
    return suggestions;
}

Suggestions sort_keys() {
    Suggestions keys = undescribed({"name", "calls", "ops", "self", "elapsed"});
    for (const std::string& key : builtin_metric_keys()) keys.push_back({key, ""});
    std::ranges::move(event_names(false), std::back_inserter(keys));
    return keys;
}

// The last item of a list that commas divide, or of the braces in one.
Offer last_item(std::string_view typed, Suggestions suggestions) {
    return {"items", std::string(typed.substr(0, typed.find_last_of(",{") + 1)), std::move(suggestions)};
}

// Those that registers hold on every architecture.
Suggestions arguments_as(std::initializer_list<const char*> forms) {
    Suggestions suggestions;
    for (const char number : std::string_view("123456")) {
        for (const char* form : forms) suggestions.push_back({std::string("arg") + number + form});
    }
    return suggestions;
}

Suggestions ops_sources() {
    Suggestions sources = arguments_as({""});
    sources.push_back({"return"});
    return sources;
}

// A value alone, or that of PATTERN=VALUE.
Offer after_pattern(std::string_view typed, Suggestions values) {
    for (Suggestion& value : values) value.text.insert(0, typed.substr(0, typed.rfind('=') + 1));
    return {.suggestions = std::move(values)};
}

Offer one_of(Suggestions suggestions) { return {.suggestions = std::move(suggestions)}; }

}  // namespace

Suggestions event_suggestions() { return event_names(true); }

Offer offer_values(std::string_view command, const OptionGrammar& option, std::string_view typed) {
    const std::string& name = option.names.back();
    if (name == "--output") return {"folders"};
    if (name == "--since" || name == "--report") return {"files"};
    if (name == "--format") return one_of(format_names(command));
    if (name == "--mode") return one_of(mode_names());
    if (name == "--per") return one_of(undescribed(diff::kPerNames));
    if (name == "--sort") return one_of(sort_keys());
    if (name == "--ops") return after_pattern(typed, ops_sources());
    if (name == "--split") return after_pattern(typed, arguments_as({"", ":log2", ":string"}));
    if (name == "--fail-above") return last_item(typed, event_names(false, "="));
    if (name == "--events") return last_item(typed, event_suggestions());
    if (name == "--hot-event") return one_of(event_names(false));
    if (name == "--adapters") return last_item(typed, undescribed(kAdapterNames));
    if (name == "--cache")
        return last_item(typed, undescribed({"host", "l1=", "l1i=", "l2=", "llc=", "tlb=", "line="}));
    return {};
}

}  // namespace perfregion
