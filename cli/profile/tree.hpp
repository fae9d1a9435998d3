// The tree of regions that a profile and a report both have, and the one way to match its paths.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "cli/profile/call_chain.hpp"
#include "cli/profile/hot.hpp"
#include "cli/profile/ranks.hpp"
#include "cli/profile/series.hpp"
#include "common/recording/origins.hpp"

namespace perfregion {

// What calls must share to be one region: their path and callers, their path, or only their name.
enum class Grouping { chain, path, name };

// What a region is broken down by. An owner is an index into the run's list of those.
enum class Key {
    caller,
    process,
    thread,
    rank,
    listed_calls,  // in a saved report: how many calls of each thread its series has
};

template <class Figures>
struct PartOf {
    size_t owner = 0;
    Figures figures;
};

struct Label {
    std::string name;
    layout::Origin origin = layout::Origin::marker;
    bool is_whole_process = false;  // counted from outside
    std::optional<size_t> chain = std::nullopt;

    std::string_view origin_name() const { return is_whole_process ? "process" : traits_of(origin).name; }
};

// All that a region has besides its figures.
struct TreeNode : Label {
    std::optional<size_t> parent;  // an earlier region
    size_t depth = 0;
    OverRanks over_ranks;
    HotByEvent hot;  // of its own code, without that of the regions inside it
    std::vector<ThreadSeries> series;
    uint64_t series_dropped = 0;  // calls that the series lacks
};

template <class Figures>
struct RegionOf : TreeNode {
    using Part = PartOf<Figures>;

    Figures figures;
    std::map<Key, std::vector<Part>> parts;  // each in the order of its owners

    std::span<const Part> parts_by(Key key) const {
        const auto found = parts.find(key);
        return found == parts.end() ? std::span<const Part>() : found->second;
    }

    // Adds the part if it is new.
    Figures& part(Key key, size_t owner) {
        std::vector<Part>& list = parts[key];
        auto found = std::ranges::lower_bound(list, owner, {}, &Part::owner);
        if (found == list.end() || found->owner != owner) found = list.insert(found, {owner, {}});
        return found->figures;
    }

    void drop_idle_parts() {
        for (auto& [key, list] : parts)
            std::erase_if(list, [](const Part& part) { return !part.figures.entered(); });
    }
};

using RegionPath = std::vector<std::string>;

template <class Region>
RegionPath path_of(const std::vector<Region>& regions, size_t index) {
    RegionPath path(regions[index].depth + 1);
    for (std::optional<size_t> at = index; at; at = regions[*at].parent)
        path[regions[*at].depth] = regions[*at].name;
    return path;
}

// Whether a region around this one has finished calls and the same place in a tree that is grouped by name.
// Its counts are then in that one's already, as those of a recursive call are.
template <class Node>
bool repeats_an_ancestor(const std::vector<Node>& nodes, std::span<const size_t> places, size_t index,
                         const auto& calls_of) {
    for (std::optional<size_t> at = nodes[index].parent; at; at = nodes[*at].parent) {
        if (places[*at] == places[index] && calls_of(nodes[*at]) != 0) return true;
    }
    return false;
}

// Finds regions and chains in a tree, and adds those that it lacks.
template <class Region>
class TreeIndex {
public:
    TreeIndex(std::vector<Region>& regions, std::vector<CallChain>& chains, Grouping grouping)
        : regions_(regions), chains_(chains), grouping_(grouping) {
        for (size_t i = 0; i < chains.size(); ++i) by_identity_.emplace(chains[i].identity(), i);
        for (size_t i = 0; i < regions.size(); ++i)
            by_path_.emplace(key_of(regions[i].parent, regions[i]), i);
    }

    size_t place(const CallChain& chain) {
        const auto [entry, is_new] = by_identity_.try_emplace(chain.identity(), chains_.size());
        if (is_new) chains_.push_back(chain);
        return entry->second;
    }

    size_t place(std::optional<size_t> parent, Label label) {
        if (grouping_ != Grouping::chain) label.chain.reset();
        if (grouping_ == Grouping::name) parent.reset();
        const auto [entry, is_new] = by_path_.try_emplace(key_of(parent, label), regions_.size());
        if (!is_new) return entry->second;
        Region& region = regions_.emplace_back();
        static_cast<Label&>(region) = std::move(label);
        region.parent = parent;
        region.depth = parent ? regions_[*parent].depth + 1 : 0;
        return entry->second;
    }

    // Gives the place of each region of another tree.
    template <class Other>
    std::vector<size_t> place_all(const std::vector<Other>& others, std::span<const CallChain> their_chains) {
        std::vector<size_t> places;
        places.reserve(others.size());
        for (const Other& other : others) {
            Label label = other;
            if (other.chain) label.chain = place(their_chains[*other.chain]);
            places.push_back(
                place(other.parent ? std::optional(places[*other.parent]) : std::nullopt, label));
        }
        return places;
    }

private:
    // The parent, name, origin and chain. Only a chain's grouping tells origins apart.
    using PathKey = std::tuple<size_t, std::string, layout::Origin, size_t>;

    PathKey key_of(std::optional<size_t> parent, const Label& label) const {
        return {parent.value_or(SIZE_MAX), label.name,
                grouping_ == Grouping::chain ? label.origin : layout::Origin::marker,
                label.chain.value_or(SIZE_MAX)};
    }

    std::vector<Region>& regions_;
    std::vector<CallChain>& chains_;
    Grouping grouping_;
    std::map<PathKey, size_t> by_path_;
    std::map<std::string, size_t> by_identity_;
};

}  // namespace perfregion
