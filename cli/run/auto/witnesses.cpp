#include "cli/run/auto/witnesses.hpp"

#include <cmath>
#include <deque>
#include <limits>

namespace perfregion::automatic {
namespace {

using binary::Direction;
using binary::Edge;
using binary::kOutside;
using binary::NodeId;

// On each side. Further away, ever more of the code runs for other reasons.
constexpr size_t kLongestWalk = 16;
// That of code that never waits: three instructions a cycle at 4 GHz.
constexpr double kInstructionNanoseconds = 0.08;
// Code that seldom runs is cold, so a single sample is more often a miss than a sign of many passes.
constexpr double kLoneSample = 0.1;

bool is_return(const binary::Node& node) {
    if (node.is_padding || node.is_call()) return false;
    if (node.flow == binary::Flow::stop) return true;
    return std::ranges::count(node.out, kOutside, &Edge::to) != 0 ||
           (node.flow == binary::Flow::indirect_jump && node.out.empty());
}

// Collects the instructions near some starts that lie in no loop but `level` and those around it.
class Walker {
public:
    Walker(const binary::FunctionLoops& function, std::optional<size_t> level)
        : function_(function), barred_(function.graph.size()) {
        for (; level; level = function.loops[*level].parent) around_.insert(*level);
    }

    void bar(const binary::NodeSet& nodes) { barred_.add(nodes); }

    // It stops at the length of the shortest way to a barred node or out of the function, so that every pass
    // runs that many. It goes through other loops, whose instructions are no witnesses.
    void walk(const std::vector<NodeId>& starts, Direction direction) {
        std::deque<std::pair<NodeId, size_t>> waiting;  // with the number of witnesses before it
        for (const NodeId start : starts) waiting.emplace_back(start, 0);
        binary::NodeSet seen(function_.graph.size());
        std::vector<std::pair<NodeId, size_t>> found;
        size_t length = 0;
        for (; !waiting.empty(); waiting.pop_front()) {
            const auto [id, before] = waiting.front();
            length = before;
            if (id == kOutside || barred_.has(id) || before == kLongestWalk) break;
            if (!seen.add(id)) continue;
            const bool is_witness = !is_in_other_loop(id);
            if (is_witness) found.emplace_back(id, before);
            for (const NodeId next : neighbours(id, direction)) {
                const auto place = is_witness ? waiting.end() : waiting.begin() + 1;
                waiting.emplace(place, next, before + (is_witness ? 1 : 0));
            }
        }
        for (const auto& [id, before] : found) {
            if (before >= length) continue;
            barred_.add(id);
            witnesses_.addresses.push_back(function_.graph[id].address);
        }
        witnesses_.on_each_pass += length;
    }

    const Witnesses& witnesses() const { return witnesses_; }

private:
    bool is_in_other_loop(NodeId id) const {
        for (size_t i = 0; i < function_.loops.size(); ++i) {
            if (function_.loops[i].nodes.has(id) && !around_.contains(i)) return true;
        }
        return false;
    }

    std::vector<NodeId> neighbours(NodeId id, Direction direction) const {
        const binary::Node& node = function_.graph[id];
        const bool is_forward = direction == Direction::forward;
        std::vector<NodeId> ids;
        for (const Edge& edge : is_forward ? node.out : node.in)
            ids.push_back(is_forward ? edge.to : edge.from);
        if (is_forward && is_return(node)) ids.push_back(kOutside);
        return ids;
    }

    const binary::FunctionLoops& function_;
    std::set<size_t> around_;
    binary::NodeSet barred_;
    Witnesses witnesses_;
};

}  // namespace

bool returns(const binary::FlowGraph& graph) { return std::ranges::any_of(graph.nodes, is_return); }

Witnesses witnesses_of_function(const binary::FunctionLoops& function) {
    if (function.graph.nodes.empty()) return {};
    std::vector<NodeId> exits;
    for (NodeId id = 0; id < function.graph.size(); ++id) {
        if (is_return(function.graph[id])) exits.push_back(id);
    }
    Walker walker(function, std::nullopt);
    walker.walk({function.graph.entry}, Direction::forward);
    walker.walk(exits, Direction::backward);
    return walker.witnesses();
}

Witnesses witnesses_of_loop(const binary::FunctionLoops& function, size_t loop) {
    const binary::NodeSet& nodes = function.loops[loop].nodes;
    std::vector<NodeId> before;
    std::vector<NodeId> after;
    for (const NodeId id : nodes) {
        for (const Edge& edge : function.graph[id].in) {
            if (!nodes.has(edge.from)) before.push_back(edge.from);
        }
        for (const Edge& edge : function.graph[id].out) {
            if (!nodes.has(edge.to)) after.push_back(edge.to);
        }
    }
    Walker walker(function, function.loops[loop].parent);
    walker.bar(nodes);
    walker.walk(before, Direction::backward);
    walker.walk(after, Direction::forward);
    return walker.witnesses();
}

Witnesses first_instructions(const binary::Function& function, size_t instruction_bytes) {
    constexpr size_t kUsualPrologue = 6;
    Witnesses witnesses;
    witnesses.on_each_pass = std::min(kUsualPrologue, function.size / instruction_bytes);
    for (size_t i = 0; i < witnesses.on_each_pass; ++i)
        witnesses.addresses.push_back(function.address + i * instruction_bytes);
    return witnesses;
}

double estimate_passes(const Witnesses& witnesses, const SamplesByAddress& samples,
                       double sample_nanoseconds) {
    if (witnesses.on_each_pass == 0) return std::numeric_limits<double>::infinity();
    double sum = 0;
    double largest = 0;
    double second = 0;
    for (const uint64_t address : witnesses.addresses) {
        const auto found = samples.find(address);
        const double count = found == samples.end() ? 0 : static_cast<double>(found->second);
        sum += count;
        second = std::max(second, std::min(largest, count));
        largest = std::max(largest, count);
    }
    // A miss, or a loop's mispredicted end, gives one instruction the time of hundreds.
    const double stall = largest - second;
    const double running = sum == 1 ? kLoneSample : sum - stall + std::sqrt(stall);
    return running * sample_nanoseconds /
           (kInstructionNanoseconds * static_cast<double>(witnesses.on_each_pass));
}

}  // namespace perfregion::automatic
