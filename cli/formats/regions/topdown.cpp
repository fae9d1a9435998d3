#include "cli/formats/regions/topdown.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "cli/formats/numbers.hpp"
#include "cli/formats/regions/notes.hpp"
#include "cli/formats/text.hpp"
#include "cli/report/design_metrics.hpp"

namespace perfregion {
namespace {

constexpr long kBarWidth = 10;
constexpr size_t kMostNamedRegions = 4;

struct Wording {
    const char* shade;
    const char* finding;
    const char* advice;
};

// In the order of kTopDownShares.
constexpr Wording kWordings[] = {
    {"█", "retiring", "the core is busy, so do less work. Run again with --hot-event instructions"},
    {"▓", "bad speculation",
     "work is thrown away after mispredictions. Run again with -e branch, or --hot-event branch-misses"},
    {"▒", "front-end bound",
     "the core waits for code. Run again with -e tlb,L1-icache-load-misses, or --hot-event iTLB-load-misses"},
    {"░", "back-end bound",
     "the core waits for data or for a busy unit. Run again with -e cache, or --hot-event cache-misses"},
};

using Shares = std::array<double, kTopDownShares.size()>;

// A user's own metric may have taken the key.
std::optional<size_t> place_of_share(const Report& report, const TopDownShare& share) {
    const auto found = std::ranges::find(report.metrics, share.key, &Metric::key);
    if (found == report.metrics.end() || !found->derive) return std::nullopt;
    return found - report.metrics.begin();
}

std::optional<Shares> shares_in(const Report& report, const Figures& figures) {
    Shares shares{};
    for (size_t i = 0; i < shares.size(); ++i) {
        const std::optional<size_t> place = place_of_share(report, kTopDownShares[i]);
        if (!place || *place >= figures.metrics.size()) return std::nullopt;
        const std::optional<MetricValue>& share = figures.metrics[*place];
        if (!share) return std::nullopt;
        shares[i] = share->value;
    }
    return shares;
}

size_t largest_of(const Shares& shares) { return std::ranges::max_element(shares) - shares.begin(); }

std::string sibling_note(const Report& report) {
    for (const ReportedEvent& event : report.events) {
        for (const std::string& core : event.cores) {
            const Design* design = design_of(core);
            if (design != nullptr && !design->topdown.with_a_sibling.empty())
                return fmt::format("If another thread is busy on the same core, {}.",
                                   design->topdown.with_a_sibling);
        }
    }
    return "";
}

}  // namespace

bool has_topdown(const Report& report) {
    return std::ranges::all_of(
        kTopDownShares, [&](const TopDownShare& share) { return place_of_share(report, share).has_value(); });
}

Column topdown_bar_column(int priority) {
    std::vector<std::string> legend;
    for (size_t i = 0; i < kTopDownShares.size(); ++i)
        legend.push_back(fmt::format("{} {}", kWordings[i].shade, kTopDownShares[i].title));
    return {"slots", kTopDownGroup, true, priority,
            fmt::format("Slots are the core's chances to issue an operation: {}.", listed(legend))};
}

Cell topdown_bar(const Report& report, const Figures& figures) {
    const std::optional<Shares> shares = shares_in(report, figures);
    if (!shares) return {};
    const double whole = std::max(1.0, std::accumulate(shares->begin(), shares->end(), 0.0));
    Cell cell;
    double so_far = 0;
    long drawn = 0;
    for (size_t i = 0; i < shares->size(); ++i) {
        so_far += (*shares)[i] / whole;
        for (; drawn < std::lround(so_far * kBarWidth); ++drawn) cell.text += kWordings[i].shade;
    }
    for (; drawn < kBarWidth; ++drawn) cell.text += "·";
    cell.hint = topdown_sentence(report, figures);
    return cell;
}

std::string topdown_sentence(const Report& report, const Figures& figures) {
    const std::optional<Shares> shares = shares_in(report, figures);
    if (!shares) return "";
    const size_t largest = largest_of(*shares);
    return fmt::format("Its largest share is {} ({:.0f}%): {}.", kWordings[largest].finding,
                       100 * (*shares)[largest], kWordings[largest].advice);
}

std::vector<std::string> topdown_notes(const Report& report, std::span<const Report::Region* const> regions) {
    if (!has_topdown(report)) return {};
    std::vector<size_t> order;
    std::array<std::vector<std::string>, kTopDownShares.size()> names;
    bool some_are_withheld = false;
    for (const Report::Region* region : regions) {
        const std::optional<Shares> shares = shares_in(report, region->figures);
        some_are_withheld = some_are_withheld || (!shares && region->figures.outer_calls != 0);
        if (!shares) continue;
        const size_t largest = largest_of(*shares);
        if (names[largest].empty()) order.push_back(largest);
        names[largest].push_back(fmt::format("{} ({:.0f}%)", quoted_name(*region), 100 * (*shares)[largest]));
    }
    std::vector<std::string> notes;
    notes.reserve(order.size());
    for (const size_t largest : order) {
        notes.push_back(fmt::format("In {} the largest share is {}: {}.",
                                    listed(names[largest], ", ", kMostNamedRegions),
                                    kWordings[largest].finding, kWordings[largest].advice));
    }
    if (some_are_withheld)
        notes.emplace_back(
            "Top-down shares are withheld where they are too uncertain: the calls are too short, have too "
            "many calls inside, or were counted for too little of their time.");
    if (!order.empty()) notes.push_back(sibling_note(report));
    return notes;
}

}  // namespace perfregion
