#include "cli/report/tree_order.hpp"

#include <algorithm>

namespace perfregion {

// Gives each subtree as many places as it has regions to show, which needs no recursion.
std::vector<size_t> tree_order_of(const std::vector<Report::Region>& regions,
                                  const std::function<bool(size_t, size_t)>& precedes) {
    const size_t root = regions.size();
    std::vector<size_t> shown(root + 1);
    for (size_t i = root; i-- > 0;) {
        if (shown[i] != 0 || regions[i].figures.entered()) ++shown[i];
        shown[regions[i].parent.value_or(root)] += shown[i];
    }
    std::vector<size_t> ranked;
    for (size_t i = 0; i < root; ++i) {
        if (shown[i] != 0) ranked.push_back(i);
    }
    if (precedes) std::ranges::stable_sort(ranked, precedes);

    std::vector<size_t> place(root);  // at first among its siblings
    std::vector<size_t> taken(root + 1);
    for (const size_t i : ranked) {
        size_t& by_siblings = taken[regions[i].parent.value_or(root)];
        place[i] = by_siblings;
        by_siblings += shown[i];
    }
    std::vector<size_t> order(shown[root]);
    for (size_t i = 0; i < root; ++i) {
        if (shown[i] == 0) continue;
        if (const auto parent = regions[i].parent) place[i] += place[*parent] + 1;
        order[place[i]] = i;
    }
    return order;
}

}  // namespace perfregion
