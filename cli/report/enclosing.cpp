#include "cli/report/enclosing.hpp"

#include <utility>

#include "cli/report/selection.hpp"

namespace perfregion {
namespace {

constexpr const char* kOutermost = "in no region";

// By a name, and then by the label of the one around it.
using Sums = std::map<std::string_view, std::map<std::string, Figures>>;

Sums sums_of(const Report& tree) {
    std::vector<Report::Region> names;
    std::vector<CallChain> chains;
    const std::vector<size_t> places =
        TreeIndex(names, chains, Grouping::name).place_all(tree.regions, tree.chains);
    const auto calls_of = [](const Report::Region& region) { return region.figures.calls; };
    Sums sums;
    for (size_t i = 0; i < tree.regions.size(); ++i) {
        const Report::Region& region = tree.regions[i];
        if (!region.figures.entered()) continue;
        const std::string label = region.parent ? "in " + tree.regions[*region.parent].name : kOutermost;
        const bool is_recursive = repeats_an_ancestor(tree.regions, places, i, calls_of);
        add(sums[region.name][label], is_recursive ? as_recursive(region.figures) : region.figures);
    }
    return sums;
}

}  // namespace

void add_enclosing_names(Report& flat, const Report& tree) {
    Sums sums = sums_of(tree);
    for (const size_t index : std::exchange(flat.order, {})) {
        flat.order.push_back(index);
        auto& around = sums[flat.regions[index].name];
        if (around.size() == 1 && around.contains(kOutermost)) continue;
        if (!flat.regions[index].parts_by(Key::caller).empty()) continue;
        for (auto& [label, figures] : around) {
            flat.order.push_back(flat.regions.size());
            Report::Region& child = flat.regions.emplace_back();
            child.name = label;
            child.parent = index;
            child.depth = 1;
            child.figures = std::move(figures);
            if (child.figures.metrics.empty()) evaluate(flat.metrics, child.figures);
        }
        std::ranges::stable_sort(
            std::span(flat.order).last(around.size()), std::greater{},
            [&](size_t child) { return score_of(flat.sort_key, flat.regions[child].figures); });
    }
}

}  // namespace perfregion
