#include "cli/profile/exact_hot.hpp"

#include <algorithm>
#include <span>

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

using recorded::HotCount;

// For each node. Nothing where what is inside it does not lie within its finished calls.
std::vector<std::optional<uint64_t>> selves_of(std::span<const recorded::Node> nodes, uint32_t column) {
    std::vector<std::optional<uint64_t>> selves;
    for (const recorded::Node& node : nodes) {
        const recorded::Column& sums = node.columns[column];
        const uint64_t total = at_least_zero(saturated(Wide{sums.raw} - sums.cost));
        selves.push_back(node.outlived == 0 ? std::optional(total) : std::nullopt);
        if (!node.parent || !selves[*node.parent]) continue;
        std::optional<uint64_t>& self = selves[*node.parent];
        const recorded::Node& parent = nodes[*node.parent];
        *self -= std::min(*self, total);
        if (node.skipped_calls != 0 || parent.skipped_calls != 0 || parent.unfinished != 0) self.reset();
    }
    return selves;
}

uint64_t sum_of_counts(std::span<HotCount* const> counts) {
    uint64_t sum = 0;
    for (const HotCount* count : counts) add_to(sum, count->count);
    return sum;
}

// In proportion to their sizes. What is taken stays in the whole program. Returns what they could not give.
uint64_t take_from(std::span<HotCount* const> counts, uint64_t excess, std::vector<HotCount>& added) {
    uint64_t remaining = sum_of_counts(counts);
    for (HotCount* count : counts) {
        if (remaining == 0) break;
        const unsigned __int128 share = static_cast<unsigned __int128>(excess) * count->count / remaining;
        const auto taken =
            static_cast<uint64_t>(std::min<unsigned __int128>(share, std::min(count->count, excess)));
        remaining -= std::min(remaining, count->count);
        count->count -= taken;
        excess -= taken;
        if (taken != 0) added.push_back({0, count->address, taken, count->module, count->event});
    }
    return excess;
}

void reconcile_event(recorded::HotCounts& hot, uint32_t event, const recorded::Process& process,
                     uint32_t column) {
    const std::vector<recorded::Node>& nodes = process.nodes;
    std::vector<std::vector<HotCount*>> by_node(nodes.size());
    for (HotCount& count : hot.counts) {
        if (count.event != event || count.code != HotCount::Code::program) continue;
        const auto node = std::ranges::lower_bound(nodes, count.node, {}, &recorded::Node::offset);
        if (node != nodes.end() && node->offset == count.node)
            by_node[node - nodes.begin()].push_back(&count);
    }
    const std::vector<std::optional<uint64_t>> selves = selves_of(nodes, column);
    std::vector<HotCount> added;
    for (size_t i = 0; i < nodes.size(); ++i) {
        const uint64_t sum = sum_of_counts(by_node[i]);
        const uint64_t self = selves[i].value_or(sum);
        // With --all-threads the rest is the other threads', which have it under their own regions or none.
        if (sum < self && !process.counts_all_threads())
            added.push_back({nodes[i].offset, 0, self - sum, {}, event, HotCount::Code::unattributed});
        if (sum <= self) continue;
        std::vector<HotCount*> edges = by_node[i];
        std::erase_if(edges, [](const HotCount* count) { return !count->is_edge; });
        const uint64_t rest = take_from(edges, sum - self, added);
        take_from(by_node[i], rest, added);
    }
    hot.counts.insert(hot.counts.end(), added.begin(), added.end());
}

}  // namespace

std::vector<recorded::HotCounts> reconciled_hot(const recorded::Process& process) {
    std::vector<recorded::HotCounts> all = process.hot;
    for (recorded::HotCounts& hot : all) {
        for (uint32_t event = 0; hot.is_exact && event < hot.events.size(); ++event) {
            const auto counted = std::ranges::find(process.events, hot.events[event], &recorded::Event::name);
            if (counted != process.events.end() && counted->column != layout::kNoColumn)
                reconcile_event(hot, event, process, counted->column);
        }
        std::erase_if(hot.counts, [](const HotCount& count) { return count.count == 0; });
    }
    return all;
}

}  // namespace perfregion
