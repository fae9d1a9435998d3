#include "binary/probes/placement.hpp"

namespace perfregion::binary {
namespace {

// What a way to serve an edge may cost. Each allows what those before it do.
enum class Effort : uint8_t {
    least,
    more,  // a call is moved, whose return is then mispredicted; or instructions only for their bytes
    most,  // ways through the function that have no loop on them are redirected too
};
constexpr Effort kEfforts[] = {Effort::least, Effort::more, Effort::most};

// One try, with the loops and the copies fixed. It serves one demand after another in the first way that
// fits.
class Placer {
public:
    Placer(const FunctionLoops& function, Placement& placement, bool has_bytes_before)
        : function_(function),
          graph_(function.graph),
          demands_(placement.demands),
          moves_(placement.moves),
          has_bytes_before_(has_bytes_before) {}

    // Returns the edge that it found no room for.
    std::optional<std::pair<Edge, Probes>> serve_all() {
        for (const auto& [id, probes] : demands_.after_longjmp) {
            const Edge edge{id - 1, id, Edge::returned};
            moves_.on_arrival[id] = probes;
            if (std::ranges::none_of(kEfforts,
                                     [&](Effort effort) { return move_target(edge, true, effort); }))
                return std::pair(edge, probes);
        }
        // A branch has the most ways to be served, and the others make room for it.
        for (const bool takes_branches : {false, true}) {
            for (const auto& [edge, probes] : demands_.on_edges) {
                if ((edge.way == Edge::taken) == takes_branches && !serve(edge))
                    return std::pair(edge, probes);
            }
        }
        return std::nullopt;
    }

    // Whatever enters a copy meets its probes there.
    bool enter_copies() {
        return std::ranges::all_of(demands_.on_edges, [&](const auto& demand) {
            const Edge& edge = demand.first;
            return !is_copied(edge.to) || moves_.is_in_same_copy(edge.from, edge.to) ||
                   serve_at_target(edge, moves_);
        });
    }

    bool fits_with_room_made(const Edge& edge) { return adopt(moves_, edge, Effort::most); }

private:
    bool is_copied(NodeId id) const { return moves_.is_in_same_copy(id, id); }

    // Moving it must slow no machine loop but those that the edge lies in.
    bool may_move(NodeId id, const Edge& edge) const {
        if (!is_movable(graph_[id]) || is_copied(id)) return false;
        const std::optional<size_t> loop = function_.nest.innermost[id];
        if (!loop) return true;
        const NodeSet& nodes = function_.nest.loops[*loop].nodes;
        return nodes.has(edge.from) && nodes.has(edge.to);
    }

    // Moves `id` and its neighbours on the straight way, until they have so many bytes or no more can be
    // moved.
    void move_around(NodeId id, uint64_t wanted, bool takes_calls, const Edge& edge, Moves& moves) const {
        const auto may_add = [&](NodeId other) {
            return may_move(other, edge) && (takes_calls || !graph_[other].is_call());
        };
        NodeId first = id;
        NodeId last = id;
        const auto can_grow_back = [&] { return !is_label(graph_, first) && may_add(first - 1); };
        const auto can_grow_on = [&] {
            return graph_.has_adjacent_next(last) && !is_label(graph_, last + 1) && may_add(last + 1);
        };
        // Each branch in a window is one more way out of it, which needs a probe.
        for (const bool takes_branches : {false, true}) {
            const auto is_short = [&] { return graph_[last].end() - graph_[first].address < wanted; };
            while (is_short() && can_grow_back() && (takes_branches || !graph_[first - 1].decides())) --first;
            while (is_short() && can_grow_on() &&
                   (takes_branches || (!graph_[last].decides() && !graph_[last + 1].decides())))
                ++last;
        }
        for (NodeId at = first; at <= last; ++at) moves.moved.emplace(at, Moves::kInWindow);
    }

    // Moves what follows `id` too, across labels, until so many bytes are free.
    void absorb_after(NodeId id, uint64_t wanted, const Edge& edge, Moves& moves) const {
        const auto can_be_led_elsewhere = [&](const Edge& way) {
            return way.way == Edge::taken || (way.way == Edge::next && moves.moved.contains(way.from));
        };
        const uint64_t end = graph_[id].address + wanted;
        while (graph_[id].end() < end && graph_.has_adjacent_next(id)) {
            const Node& node = graph_[++id];
            if (node.is_padding) continue;
            if (!may_move(id, edge) || node.is_call() || !std::ranges::all_of(node.in, can_be_led_elsewhere))
                return;
            moves.moved.emplace(id, Moves::kInWindow);
            if (is_label(graph_, id)) moves.absorbed.insert(id);
            for (const Edge& way : node.in) {
                if (way.way == Edge::taken) moves.redirected.insert(way.from);
            }
        }
    }

    // Takes these moves if their jumps fit, perhaps once more instructions are moved for the sake of their
    // bytes.
    bool adopt(const Moves& moves, const Edge& edge, Effort effort) {
        const auto take = [&](const Moves& tried) {
            if (!lay_out(graph_, tried)) return false;
            moves_ = tried;
            return true;
        };
        if (take(moves)) return true;
        constexpr uint64_t kReach = 128;
        const uint64_t centre =
            graph_[edge.from != kOutside && edge.way != Edge::hidden ? edge.from : edge.to].end();
        const auto first = std::ranges::lower_bound(graph_.nodes, centre - kReach, {}, &Node::address);
        // A window that is there already costs nothing more.
        for (const bool is_new : {false, true}) {
            if (is_new && effort == Effort::least) return false;
            for (auto node = first; node != graph_.nodes.end() && node->address < centre + kReach; ++node) {
                const auto id = static_cast<NodeId>(node - graph_.nodes.begin());
                if (moves.moved.contains(id) == is_new || !may_move(id, edge) || node->is_call()) continue;
                for (const uint64_t jumps : {2, 3}) {
                    Moves more = moves;
                    move_around(id, jumps * kLongJumpBytes, false, edge, more);
                    if (more.moved.size() != moves.moved.size() && take(more)) return true;
                    if (effort != Effort::most) continue;
                    more.takes_bytes_before = has_bytes_before_;
                    if (take(more)) return true;
                    for (const uint64_t bytes : {(jumps - 1) * kLongJumpBytes, jumps * kLongJumpBytes}) {
                        absorb_after(id, bytes, edge, more);
                        if (take(more)) return true;
                    }
                }
            }
        }
        return false;
    }

    const Probes& probes_on(const Edge& edge) const {
        static const Probes none;
        const auto found = demands_.on_edges.find(edge);
        return found != demands_.on_edges.end() ? found->second : none;
    }

    // Fails if it has a begin that another way to the target has not.
    bool serve_at_target(const Edge& edge, Moves& moves) const {
        const auto begins_on = [&](const Edge& any) {
            Probes begins = probes_on(any);
            std::erase_if(begins, [](const Probe& probe) { return !probe.begins; });
            return begins;
        };
        const Probes begins = begins_on(edge);
        for (const Edge& other : graph_[edge.to].in) {
            if (other != edge && (begins.empty() || moves.is_in_same_copy(other.from, other.to))) continue;
            if (begins_on(other) != begins) return false;
            moves.served_at_target.insert(other);
            if (other.way == Edge::taken && !moves.absorbed.contains(other.to))
                moves.redirected.erase(other.from);
            add_probes(moves.on_arrival[edge.to], probes_on(other));
        }
        return true;
    }

    bool move_target(const Edge& edge, bool may_share, Effort effort) {
        if (edge.to == kOutside || !may_move(edge.to, edge)) return false;
        if ((!may_share && graph_[edge.to].in.size() != 1) ||
            (effort == Effort::least && graph_[edge.to].is_call()))
            return false;
        Moves moves = moves_;
        if (!serve_at_target(edge, moves)) return false;
        move_around(edge.to, kLongJumpBytes, effort != Effort::least, edge, moves);
        return adopt(moves, edge, effort);
    }

    bool move_source(const Edge& edge, Effort effort) {
        if ((edge.way != Edge::next && edge.way != Edge::taken) || !may_move(edge.from, edge)) return false;
        Moves moves = moves_;
        move_around(edge.from, kLongJumpBytes, false, edge, moves);
        return adopt(moves, edge, effort);
    }

    bool redirect(const Edge& edge, Effort effort) {
        if (edge.way != Edge::taken) return false;
        Moves moves = moves_;
        moves.redirected.insert(edge.from);
        return adopt(moves, edge, effort);
    }

    bool serve(const Edge& edge) {
        const bool leaves_moved_code =
            (edge.way == Edge::next || edge.way == Edge::taken) && moves_.moved.contains(edge.from);
        if (leaves_moved_code || moves_.served_at_target.contains(edge)) return true;
        const auto tries = [&](Effort effort) {
            return redirect(edge, effort) || move_target(edge, false, effort) || move_source(edge, effort) ||
                   move_target(edge, true, effort);
        };
        return std::ranges::any_of(kEfforts, tries);
    }

    const FunctionLoops& function_;
    const FlowGraph& graph_;
    const Demands& demands_;
    Moves& moves_;
    bool has_bytes_before_;
};

// A copy has no unwind rules, and no jump table leads into it.
bool may_copy(const FlowGraph& graph, const Loop& loop) {
    return std::ranges::all_of(loop.nodes, [&](NodeId id) {
        return is_movable(graph[id]) && !graph[id].is_call() && graph[id].flow != Flow::indirect_jump;
    });
}

Moves first_moves(const FunctionLoops& function, const Placement& placement, uint8_t hooked_bytes) {
    const FlowGraph& graph = function.graph;
    Moves moves;
    moves.is_hooked = hooked_bytes != 0;
    // Outer loops come first, and take those in them along.
    for (const size_t index : placement.copied) {
        for (const NodeId id : function.loops[index].nodes) moves.moved.emplace(id, index);
    }
    for (NodeId id = graph.entry;
         id < graph.size() && graph[id].address < graph[graph.entry].address + hooked_bytes; ++id)
        moves.moved.emplace(id, Moves::kInWindow);
    return moves;
}

struct Failure {
    size_t loop;
    uint64_t address;
};

std::optional<Failure> try_to_place(const FunctionLoops& function, Placement& placement,
                                    Constraints constraints, size_t last_copied) {
    const FlowGraph& graph = function.graph;
    placement.demands = demands_of(function, placement.loops);
    placement.moves = first_moves(function, placement, constraints.hooked_bytes);
    Placer placer(function, placement, constraints.may_take_bytes_before && graph.spare_before != 0);
    const NodeId header = function.loops[last_copied].header;
    if (!placer.enter_copies() || !placer.fits_with_room_made({kOutside, header, Edge::hidden}))
        return Failure{last_copied, graph[header].address};
    const auto unserved = placer.serve_all();
    if (!unserved) return std::nullopt;
    const auto& [edge, probes] = *unserved;
    return Failure{std::ranges::max(probes, {}, &Probe::loop).loop,
                   graph[edge.to != kOutside ? edge.to : edge.from].address};
}

}  // namespace

Placement place_probes(const FunctionLoops& function, std::vector<size_t> loops, Constraints constraints) {
    Placement placement;
    placement.loops = std::move(loops);
    std::vector<size_t> copies;  // in the order in which they were decided
    while (!placement.loops.empty()) {
        placement.copied = {copies.begin(), copies.end()};
        const auto failure = try_to_place(function, placement, constraints,
                                          copies.empty() ? placement.loops.back() : copies.back());
        if (!failure) {
            placement.layout = *lay_out(function.graph, placement.moves);
            break;
        }
        if (std::erase(copies, failure->loop) == 0 &&
            may_copy(function.graph, function.loops[failure->loop])) {
            copies.push_back(failure->loop);
            continue;
        }
        std::erase(placement.loops, failure->loop);
        placement.without_room.emplace(failure->loop, failure->address);
    }
    return placement;
}

}  // namespace perfregion::binary
