#include "cli/formats/table/screen_rows.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/formats/numbers.hpp"
#include "cli/profile/saturating.hpp"
#include "cli/report/selection.hpp"

namespace perfregion {
namespace {

using Kind = RowSubject::Kind;

constexpr size_t kOutermostKept = 3;

bool is_caller(const RowSubject& row) { return row.kind == Kind::part && row.key == Key::caller; }

std::string sum_of_rest(const Report& report, const std::vector<RowSubject>& rest) {
    uint64_t regions = 0;
    uint64_t calls = 0;
    uint64_t self = 0;
    bool is_self_known = true;
    std::set<std::string_view> names;
    for (const RowSubject& row : rest) {
        const Figures& figures = figures_of(report, row);
        if (row.kind != Kind::region) continue;
        ++regions;
        if (names.size() + 1 == regions) names.insert(report.regions[row.region].name);
        add_to(calls, figures.calls);
        add_to(self, figures.counts[report.sort_key.event].self.value_or(0));
        is_self_known = is_self_known && (figures.counts[report.sort_key.event].self || figures.calls == 0);
    }
    const auto more = [](uint64_t count, const char* noun) {
        return fmt::format("{} more {}{}", format_count(count), noun, count == 1 ? "" : "s");
    };
    std::vector<std::string> parts;
    if (regions != 0) {
        const ReportedEvent& event = report.events[report.sort_key.event];
        parts.push_back(fmt::format("{}: {} calls, {}{} self {}", more(regions, "region"),
                                    format_count(calls), is_self_known ? "" : "over ",
                                    format_amount(static_cast<double>(self), event.is_duration()),
                                    event.name));
    }
    if (rest.size() != regions) parts.push_back(more(rest.size() - regions, "caller"));
    return fmt::format("{}. --all lists them{}", listed(parts, "; "),
                       names.size() < regions ? ", --flat sums each name." : ".");
}

}  // namespace

ScreenRows screen_rows(const Report& report, size_t most) {
    const std::vector<RowSubject> all = all_rows(report, true);
    std::vector<std::pair<double, size_t>> ranked;
    for (size_t i = 0; i < all.size(); ++i) {
        const Figures& figures = figures_of(report, all[i]);
        if (!figures.entered() || (all[i].kind != Kind::region && !is_caller(all[i]))) continue;
        ranked.emplace_back(-score_of(report.sort_key, figures), i);
    }
    std::ranges::sort(ranked);
    // One deep path must not hide what else the program did.
    size_t outermost = 0;
    std::stable_partition(ranked.begin(), ranked.end(), [&](const auto& entry) {
        const RowSubject& row = all[entry.second];
        const bool is_outermost = row.kind == Kind::region && report.regions[row.region].depth == 0;
        return report.sort_key.kind == SortKey::Kind::total && is_outermost && ++outermost <= kOutermostKept;
    });

    std::vector<bool> has_region(report.regions.size());
    std::vector<bool> has_caller(all.size());
    size_t taken = report.program ? 1 : 0;
    for (const auto& [score, i] : ranked) {
        std::vector<size_t> lacking;
        for (std::optional<size_t> at = all[i].region; at && !has_region[*at];
             at = report.regions[*at].parent)
            lacking.push_back(*at);
        const size_t needed = lacking.size() + (is_caller(all[i]) ? 1 : 0);
        // The first is shown however deep it lies, with as many ancestors as fit.
        if (taken + needed > most && i != ranked.front().second) break;
        lacking.resize(std::min(lacking.size(), most - taken - (is_caller(all[i]) ? 1 : 0)));
        for (const size_t region : lacking) has_region[region] = true;
        has_caller[i] = true;
        taken = std::min(most, taken + needed);
    }

    ScreenRows screen;
    std::vector<RowSubject> rest;
    for (size_t i = 0; i < all.size(); ++i) {
        const RowSubject& row = all[i];
        if (row.kind == Kind::program || (is_caller(row) ? has_caller[i] : has_region[row.region])) {
            screen.rows.push_back(row);
        } else if (is_caller(row) ? has_region[row.region]
                                  : row.kind == Kind::region && figures_of(report, row).entered()) {
            rest.push_back(row);
        }
    }
    if (!rest.empty()) screen.rest = sum_of_rest(report, rest);
    return screen;
}

}  // namespace perfregion
