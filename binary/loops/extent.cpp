#include "binary/loops/extent.hpp"

#include <map>

namespace perfregion::binary {
namespace {

class ExtentFinder {
public:
    ExtentFinder(const FlowGraph& graph, const CodeMap& map, const Nest& nest, const Family& family)
        : graph_(graph),
          map_(map),
          nest_(nest),
          family_(family),
          name_(family.name),
          in_members_(graph.size()) {
        for (const NodeSet& member : family.members) in_members_.add(member);
        for (const NodeId id : in_members_) {
            const Position position = position_of(id);
            if (position.line == 0 || !has_trusted_line(id)) continue;
            if (position.file == name_.file) lines_.insert(position.line);
            (graph[id].decides() ? test_positions_ : positions_).insert(position);
        }
        find_outer_cycles();
    }

    std::vector<Extent> find() const {
        const std::vector<NodeSet>& members = family_.members;
        if (name_.line == 0) return {{members[0], members[0][0]}};
        const std::vector<size_t> ranks = ranks_of_members();
        std::vector<Extent> extents;
        std::vector<bool> is_done(members.size());
        // Where nothing repeats, all machine loops are of one run, however far apart they are.
        const bool is_one_run = !family_.may_repeat && !family_.is_unrolled && std::ranges::max(ranks) == 0;
        for (size_t i = 0; i < members.size(); ++i) {
            if (is_done[i]) continue;
            NodeSet other_runs(graph_.size());
            for (size_t j = 0; j < members.size(); ++j) {
                if (ranks[j] != ranks[i]) other_runs.add(members[j]);
            }
            Extent extent{extent_around(is_one_run ? in_members_ : members[i], other_runs), members[i][0],
                          family_.is_unrolled && family_.may_repeat};
            // A machine loop around it may hold several trips of the source's.
            extent.has_twin = !family_.parent && !family_.may_repeat && ranks[i] != 0;
            for (size_t j = 0; j < members.size(); ++j)
                is_done[j] = is_done[j] || (ranks[j] == ranks[i] && extent.nodes.has(members[j][0]));
            if (!family_.is_unrolled || (repeats_work(extent.nodes) && !meets_sibling(extent.nodes)))
                extents.push_back(std::move(extent));
        }
        separate(extents, ranks);
        return extents;
    }

private:
    Position position_of(NodeId id) const { return map_.position_in(name_.scope, id).value_or(Position()); }
    bool has_trusted_line(NodeId id) const {
        return !graph_[id].effect.is_trivial() && graph_[id].flow != Flow::jump;
    }

    bool is_own(NodeId id) const {
        const Position position = position_of(id);
        if (position.file != name_.file) return false;
        return name_.statement != nullptr ? name_.statement->lines.has(position.line)
                                          : lines_.contains(position.line);
    }
    bool is_foreign(NodeId id) const { return !is_own(id) && map_.spots[id].position.line != 0; }
    bool is_test(NodeId id) const {
        return graph_[id].decides() && is_own(id) && name_.deciding_lines.contains(position_of(id).line);
    }

    // A run has ended before a return, a tail call or a call that does not return.
    bool goes_on(NodeId id) const {
        return std::ranges::any_of(graph_[id].out, [&](const Edge& edge) {
            return edge.to != kOutside && (edge.way != Edge::hidden || !graph_[id].is_call());
        });
    }

    // Where jumps were threaded, a loop around it may have a cycle that passes only its test for no trips.
    void find_outer_cycles() {
        const auto decides_for_it = [&](NodeId id) { return graph_[id].decides() && is_own(id); };
        const auto decides_for_another = [&](NodeId id) { return graph_[id].decides() && is_foreign(id); };
        for (const MachineLoop& cycle : nest_.loops) {
            if (cycle.nodes.overlaps(in_members_)) continue;
            if (std::ranges::any_of(cycle.nodes, decides_for_it) &&
                std::ranges::any_of(cycle.own, decides_for_another))
                outer_cycles_.push_back(&cycle);
        }
    }

    // An edge to the header of a loop around it begins another iteration of that loop.
    bool stays_in_iteration(const Edge& edge) const {
        for (const MachineLoop* cycle : outer_cycles_) {
            if (edge.to == cycle->header && cycle->nodes.has(edge.from)) return false;
        }
        for (auto outer = family_.parent; outer; outer = nest_.loops[*outer].parent) {
            if (edge.to == nest_.loops[*outer].header)
                return in_members_.has(edge.from) && in_members_.has(edge.to);
        }
        return true;
    }

    NodeSet within_iteration(NodeSet start, Direction direction, const NodeSet* among) const {
        return reached(graph_, std::move(start), direction, [&](const Edge& edge) {
            return stays_in_iteration(edge) &&
                   (among == nullptr || (among->has(edge.from) && among->has(edge.to)));
        });
    }

    // All that lies on a way from one of `nodes` to another.
    NodeSet between(const NodeSet& nodes, const NodeSet* among) const {
        const NodeSet later = within_iteration(nodes, Direction::forward, among);
        return within_iteration(nodes, Direction::backward, among).those([&](NodeId id) {
            return later.has(id);
        });
    }

    // A remainder has other instructions than the loop before it, or fewer, and the halves of a loop that was
    // split come from different statements.
    bool are_alike(const NodeSet& a, const NodeSet& b) const {
        using Kind = std::tuple<uint16_t, uint16_t, Position>;
        const auto kinds_in = [&](const NodeSet& loop) {
            std::multiset<Kind> kinds;
            for (const NodeId id : loop) {
                const Effect& effect = graph_[id].effect;
                if (has_trusted_line(id))
                    kinds.emplace(graph_[id].decides() ? 0 : effect.mnemonic, effect.widest_bits,
                                  position_of(id));
            }
            return kinds;
        };
        const std::multiset<Kind> first = kinds_in(a);
        const std::multiset<Kind> second = kinds_in(b);
        std::vector<Kind> shared;
        std::ranges::set_intersection(first, second, std::back_inserter(shared));
        return shared.size() * 3 >= std::max(first.size(), second.size()) * 2;
    }

    // A machine loop that is just like one before it belongs to another run.
    std::vector<size_t> ranks_of_members() const {
        const std::vector<NodeSet>& members = family_.members;
        std::vector<size_t> ranks(members.size());
        if (family_.is_unrolled || members.size() == 1) return ranks;
        for (const NodeSet& earlier : members) {
            const NodeSet following = within_iteration(earlier, Direction::forward, nullptr);
            for (size_t i = 0; i < members.size(); ++i) {
                if (&members[i] != &earlier && following.has(members[i][0]) && are_alike(earlier, members[i]))
                    ++ranks[i];
            }
        }
        return ranks;
    }

    struct Surroundings {
        NodeSet anchors;  // their lines show them to be the loop's
        NodeSet all;      // with a few other instructions beside each
    };

    // A branch that the compiler made up has any line. So the search goes back over a foreign one, but only
    // to a test of the loop's own: that has not run unless the loop has begun.
    Surroundings surroundings_of(const NodeSet& start, const NodeSet& other_runs) const {
        // A prologue may lie between a test and the next.
        constexpr int kLongestGap = 48;
        const auto length_of = [](const Effect& effect) {
            return effect.is_trivial() || effect.operation == Effect::push ? 1 : 4;
        };
        struct Step {
            NodeId id;
            Direction direction;
            int gap;
            bool is_past_branch;
        };
        const NodeSet none(graph_.size());
        Surroundings found{none, none};
        NodeSet visited[] = {none, none, none};
        std::vector<Step> pending;
        const auto visit = [&](Step step) {
            if (visited[static_cast<size_t>(step.direction) + (step.is_past_branch ? 1 : 0)].add(step.id))
                pending.push_back(step);
            found.all.add(step.id);
        };
        const auto add_anchor = [&](NodeId id) {
            if (!found.anchors.add(id)) return;
            found.all.add(id);
            for (const Direction direction : {Direction::forward, Direction::backward})
                pending.push_back({id, direction, 0, false});
        };
        for (const NodeId id : start) add_anchor(id);
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (size_t i = 0; i < pending.size(); ++i) {
            const Step step = pending[i];
            const bool is_forward = step.direction == Direction::forward;
            for (const Edge& edge : is_forward ? graph_[step.id].out : graph_[step.id].in) {
                const NodeId id = is_forward ? edge.to : edge.from;
                if (id == kOutside || !stays_in_iteration(edge) || other_runs.has(id) || !goes_on(id))
                    continue;
                const bool is_anchor = step.is_past_branch
                                           ? is_test(id) && !in_members_.has(id)
                                           : in_members_.has(id) || (is_own(id) && has_trusted_line(id));
                const bool is_foreign_branch = graph_[id].decides() && is_foreign(id);
                const bool is_barrier = graph_[id].is_call() || in_members_.has(id) ||
                                        (is_foreign_branch && (is_forward || step.is_past_branch));
                if (is_anchor) {
                    add_anchor(id);
                } else if (!is_barrier && step.gap < kLongestGap) {
                    visit({id, step.direction, step.gap + length_of(graph_[id].effect),
                           step.is_past_branch || is_foreign_branch});
                }
            }
        }
        return found;
    }

    // Code after a loop may be shared with other ways through the function, and those are no runs. A way in
    // counts only if an iteration may follow.
    NodeSet without_shared_ends(const NodeSet& nodes) const {
        NodeSet iterations = nodes.those([&](NodeId id) { return in_members_.has(id) || is_test(id); });
        const NodeSet leading = within_iteration(std::move(iterations), Direction::backward, &nodes);
        NodeSet shared = nodes.those([&](NodeId id) {
            return !leading.has(id) && std::ranges::any_of(graph_[id].in, [&](const Edge& edge) {
                return !nodes.has(edge.from);
            });
        });
        shared = reached(graph_, std::move(shared), Direction::forward,
                         [&](const Edge& edge) { return nodes.has(edge.to) && !leading.has(edge.to); });
        return nodes.those([&](NodeId id) { return !shared.has(id); });
    }

    bool is_work_of_iteration(NodeId id) const {
        return (graph_[id].effect.accesses_memory || graph_[id].is_call()) &&
               positions_.contains(position_of(id));
    }

    // Only the source tells a test for no trips from a first iteration that ends in `break`. But a test that
    // compares something else than the loop does is no iteration.
    bool is_guard(NodeId id) const {
        const LoopStatement* statement = name_.statement;
        if (statement == nullptr) return id != 0 && !positions_.contains(position_of(id - 1));
        return statement->condition.first == statement->lines.first && !statement->is_endless &&
               statement->condition.has(position_of(id).line);
    }

    // One test for no trips, and what prepares registers, is left out.
    NodeSet without_guard(const NodeSet& nodes, const NodeSet& loop) const {
        const NodeSet later = within_iteration(loop, Direction::forward, &nodes);
        size_t tests = 0;
        for (const NodeId id : nodes) {
            if (later.has(id)) continue;
            if (graph_[id].is_call() || is_work_of_iteration(id)) return nodes;
            if (graph_[id].decides() && (!is_guard(id) || ++tests > 1)) return nodes;
        }
        return without_shared_ends(later);
    }

    // Each trip of such a cycle would leave the run. Tests are no loss to it, but an iteration would be.
    NodeSet without_outer_cycles(const NodeSet& nodes) const {
        const auto is_in_one = [&](NodeId id) {
            return std::ranges::any_of(outer_cycles_,
                                       [&](const MachineLoop* cycle) { return cycle->nodes.has(id); });
        };
        const NodeSet shared = nodes.those(is_in_one);
        const auto works = [&](NodeId id) { return graph_[id].is_call() || is_work_of_iteration(id); };
        if (shared.size() == 0 || std::ranges::any_of(shared, works)) return nodes;
        return nodes.those([&](NodeId id) { return !shared.has(id); });
    }

    NodeSet extent_around(const NodeSet& start, const NodeSet& other_runs) const {
        const Surroundings near = surroundings_of(start, other_runs);
        NodeSet nodes = without_shared_ends(between(near.anchors, &near.all));
        const auto is_here = [&](const NodeSet& member) { return nodes.has(member[0]); };
        if (!family_.is_unrolled && std::ranges::count_if(family_.members, is_here) == 1)
            nodes = without_outer_cycles(without_guard(nodes, start));
        // Or a run could leave and come back, and count twice.
        return between(nodes, nullptr);
    }

    // Tests that were hoisted out of a loop around it have no iterations between them.
    bool repeats_work(const NodeSet& nodes) const {
        std::map<Position, int> copies;
        const auto is_repeated_test = [&](NodeId id) {
            return is_test(id) && ++copies[position_of(id)] == 2;
        };
        return std::ranges::any_of(nodes, is_repeated_test) && std::ranges::any_of(nodes, [&](NodeId id) {
                   const bool works = graph_[id].effect.accesses_memory || graph_[id].is_call();
                   return works && is_own(id) && !test_positions_.contains(position_of(id)) &&
                          ++copies[position_of(id)] == 2;
               });
    }

    bool meets_sibling(const NodeSet& nodes) const {
        return within_iteration(nodes, Direction::forward, nullptr).overlaps(family_.siblings) ||
               within_iteration(nodes, Direction::backward, nullptr).overlaps(family_.siblings);
    }

    // What lies between two runs looks like a part of both. If it holds no iteration, it can be left to
    // neither.
    void separate(std::vector<Extent>& extents, const std::vector<size_t>& ranks) const {
        std::vector<std::optional<Extent>> changed(extents.size());
        for (size_t i = 0; i < extents.size(); ++i) {
            const Extent& extent = extents[i];
            const auto overlaps = [&](const Extent& other) {
                return &other != &extent && other.nodes.overlaps(extent.nodes);
            };
            if (std::ranges::none_of(extents, overlaps)) continue;
            const auto member = std::ranges::find(family_.members, extent.header,
                                                  [](const NodeSet& nodes) { return nodes[0]; });
            const bool is_alone = std::ranges::count(ranks, ranks[member - family_.members.begin()]) == 1;
            const bool has_loose_work = std::ranges::any_of(
                extent.nodes, [&](NodeId id) { return !in_members_.has(id) && is_work_of_iteration(id); });
            changed[i] = {*member, extent.header, !is_alone || has_loose_work, extent.has_twin};
        }
        for (size_t i = 0; i < extents.size(); ++i) {
            if (changed[i]) extents[i] = std::move(*changed[i]);
        }
    }

    const FlowGraph& graph_;
    const CodeMap& map_;
    const Nest& nest_;
    const Family& family_;
    const LoopName& name_;
    NodeSet in_members_;
    std::vector<const MachineLoop*> outer_cycles_;  // that hold no member
    // Of the members' instructions.
    std::set<uint32_t> lines_;
    std::set<Position> positions_;
    std::set<Position> test_positions_;  // of their branches, which that one lacks
};

}  // namespace

std::vector<Extent> extents_of(const FlowGraph& graph, const CodeMap& map, const Nest& nest,
                               const Family& family) {
    return ExtentFinder(graph, map, nest, family).find();
}

}  // namespace perfregion::binary
