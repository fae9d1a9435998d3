#include "cli/commands/list/list.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "cli/commands/list/catalog.hpp"
#include "cli/formats/hanging.hpp"
#include "events/event.hpp"

namespace perfregion {
namespace {

constexpr size_t kListIndent = 30;

bool entry_matches(const CatalogEntry& entry, const std::string& pattern) {
    if (pattern.find_first_of("*?[") != std::string::npos)
        return fnmatch(pattern.c_str(), entry.name.c_str(), FNM_CASEFOLD) == 0;
    return strcasestr(entry.name.c_str(), pattern.c_str()) != nullptr ||
           strcasestr(entry.description.c_str(), pattern.c_str()) != nullptr;
}

// A pattern that matches nothing may be an event spelled out, such as a raw code.
std::vector<CatalogEntry> matching_entries(const std::string& pattern) {
    std::vector<CatalogEntry> entries = event_catalog();
    std::erase_if(entries, [&](const CatalogEntry& entry) { return !entry_matches(entry, pattern); });
    if (!entries.empty()) return entries;
    Event event;
    const Problem problem = parse_event(pattern, event);
    if (!problem.empty())
        throw std::runtime_error(fmt::format("no event or set matches: {}", problem.view()));
    return {{"As written", pattern, event.canonical.c_str()}};
}

// Each reason is given once, since one may hold for hundreds of events.
class NumberedReasons {
public:
    size_t number_of(const std::string& reason) {
        const size_t index = std::ranges::find(reasons_, reason) - reasons_.begin();
        if (index == reasons_.size()) reasons_.push_back(reason);
        return index + 1;
    }
    const std::vector<std::string>& all() const { return reasons_; }

private:
    std::vector<std::string> reasons_;
};

}  // namespace

std::string list_events(const ListOptions& options) {
    std::string text;
    std::string_view section;
    NumberedReasons reasons;
    size_t left_out = 0;
    for (const CatalogEntry& entry : matching_entries(options.pattern)) {
        const Countability here = countability_of(entry.name);
        const size_t reason = here.works ? 0 : reasons.number_of(here.remark);
        if (!here.works && !options.all) {
            ++left_out;
            continue;
        }
        if (section != entry.section) text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", entry.section);
        section = entry.section;
        std::string about = entry.description;
        if (here.response == Response::zero) about += " [0 in a trial]";
        if (!here.members.empty() && here.works) about += ": " + here.members;
        if (options.codes && !here.codes.empty()) about = here.codes;
        if (here.works && !here.remark.empty()) about += "; " + here.remark;
        if (!here.works) about += fmt::format(" [not here: {}]", reason);
        text += hanging("  " + entry.name, about, kListIndent);
    }
    if (reasons.all().empty()) return text;
    if (!text.empty()) text += '\n';
    if (!options.all) {
        return text +
               hanging(
                   "",
                   fmt::format("{} cannot be counted here; --all shows each with its reason. The first: {}",
                               left_out, reasons.all().front()),
                   0);
    }
    text += "Not here because:\n";
    for (size_t at = 0; at < reasons.all().size(); ++at)
        text += hanging(fmt::format("  {}", at + 1), reasons.all()[at], 6);
    return text;
}

}  // namespace perfregion
