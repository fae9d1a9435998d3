#include "cli/run/auto/rounds.hpp"

#include <cmath>

namespace perfregion::automatic {
namespace {

using binary::Effect;
using binary::FlowGraph;
using binary::MachineLoop;
using binary::NodeId;

using Sampled = std::vector<arch::SampledRegisters>;

// In code that waits. Where it does not, the witnesses have their samples.
constexpr double kWaitingInstructionNanoseconds = 0.25;
constexpr double kAccessNanoseconds = 2;
constexpr size_t kLeastValues = 8;
constexpr double kConvincingPairs = 16;
constexpr double kAssumedTrips = 16;
// Of the outer scope's samples.
constexpr double kFillingShare = 0.25;

template <class Nodes>
double rounds_through(const FlowGraph& graph, const Nodes& nodes, const FileSamples& samples) {
    double sampled = 0;
    double one_round = 0;
    for (const NodeId id : nodes) {
        const auto found = samples.counts.find(graph[id].address);
        if (found != samples.counts.end())
            sampled += static_cast<double>(found->second) * samples.nanoseconds;
        one_round += graph[id].effect.accesses_memory ? kAccessNanoseconds : kWaitingInstructionNanoseconds;
    }
    return sampled == 0 ? 0 : sampled / one_round;
}

Sampled registers_in(const FlowGraph& graph, const MachineLoop& loop, const FileSamples& samples) {
    Sampled all;
    for (const NodeId id : loop.nodes) {
        // A caller's frame is at the last byte of its call.
        const auto found =
            samples.registers.find(graph[id].is_call() ? graph[id].end() - 1 : graph[id].address);
        if (found != samples.registers.end())
            all.insert(all.end(), found->second.begin(), found->second.end());
    }
    return all;
}

// How far it moves a register, up or down; or 0.
double step_of(const Effect& effect, uint8_t counter) {
    const Effect::Operand& source = effect.second;
    const bool is_sum = effect.operation == Effect::add || effect.operation == Effect::subtract;
    const bool is_offset = effect.operation == Effect::address_of && source.base == counter &&
                           source.index == Effect::kNoRegister;
    if ((is_sum && source.kind == Effect::Operand::constant) || is_offset)
        return std::abs(static_cast<double>(source.number));
    return effect.operation == Effect::step_by_one ? 1 : 0;
}

bool runs_in_each_iteration(const FlowGraph& graph, const MachineLoop& loop, NodeId id) {
    binary::NodeSet start(graph.size());
    start.add(loop.header);
    bool goes_round = false;
    reached(graph, start, binary::Direction::forward, [&](const binary::Edge& edge) {
        if (edge.from == id) return false;
        goes_round = goes_round || edge.to == loop.header;
        return loop.nodes.has(edge.to);
    });
    return !goes_round;
}

// That of evenly spread values, from their middle eight tenths.
double width_of(std::vector<int64_t> values) {
    std::ranges::sort(values);
    const size_t tenth = values.size() / 10;
    return (static_cast<double>(values[values.size() - 1 - tenth]) - static_cast<double>(values[tenth])) /
           0.8;
}

using Writers = std::array<std::vector<NodeId>, Effect::kRegisters>;

Writers writers_in(const FlowGraph& graph, const MachineLoop& loop) {
    Writers writers;
    for (const NodeId id : loop.nodes) {
        for (uint8_t number = 0; number < Effect::kRegisters; ++number) {
            if (graph[id].effect.writes(number)) writers[number].push_back(id);
        }
    }
    return writers;
}

std::vector<int64_t> values_of(const Sampled& sampled, uint8_t number, std::optional<uint8_t> less = {}) {
    std::vector<int64_t> values;
    for (const arch::SampledRegisters& each : sampled)
        values.push_back(static_cast<int64_t>(each[number] - (less ? each[*less] : 0)));
    return values;
}

// A counter's values span one run, or else its distances from the loop's start or end do.
double trips_by_counter(const FlowGraph& graph, const MachineLoop& loop, const Writers& writers,
                        const Sampled& sampled) {
    double trips = std::numeric_limits<double>::infinity();
    for (uint8_t counter = 0; counter < Effect::kRegisters; ++counter) {
        if (writers[counter].size() != 1) continue;
        const double step = step_of(graph[writers[counter][0]].effect, counter);
        if (step == 0 || !runs_in_each_iteration(graph, loop, writers[counter][0])) continue;
        double width = width_of(values_of(sampled, counter));
        for (uint8_t bound = 0; bound < Effect::kRegisters; ++bound) {
            if (writers[bound].empty()) width = std::min(width, width_of(values_of(sampled, counter, bound)));
        }
        trips = std::min(trips, 1 + width / step);
    }
    return trips;
}

// Two samples of one run agree in all that the loop does not write. Nothing if some do. Otherwise the
// narrowest such register that tells the samples apart is taken for a count of the runs.
std::optional<double> runs_if_all_differ(const Writers& writers, const Sampled& sampled) {
    std::vector<std::vector<int64_t>> states(sampled.size());
    double runs = std::numeric_limits<double>::infinity();
    for (uint8_t number = 0; number < Effect::kRegisters; ++number) {
        if (!writers[number].empty()) continue;
        const std::vector<int64_t> values = values_of(sampled, number);
        for (size_t i = 0; i < values.size(); ++i) states[i].push_back(values[i]);
        if (std::set(values.begin(), values.end()).size() == values.size())
            runs = std::min(runs, width_of(values));
    }
    if (std::set(states.begin(), states.end()).size() != states.size()) return std::nullopt;
    return runs;
}

Rounds rounds_of(const FlowGraph& graph, const MachineLoop& loop, const FileSamples& samples) {
    Rounds rounds{rounds_through(graph, loop.own, samples)};
    const Sampled sampled = registers_in(graph, loop, samples);
    if (sampled.size() < kLeastValues) return rounds;
    const Writers writers = writers_in(graph, loop);
    rounds.in_a_pass = trips_by_counter(graph, loop, writers, sampled);

    // A pointer that moves on from one string to the next looks like the counter of one long run. But then
    // many pairs of samples would be of one run.
    const auto count = static_cast<double>(sampled.size());
    const double pairs = count * (count - 1) / 2;
    const bool makes_calls = std::ranges::any_of(loop.nodes, [&](NodeId id) { return graph[id].is_call(); });
    if (makes_calls || rounds.passes() * kConvincingPairs > pairs) return rounds;
    if (const std::optional<double> runs = runs_if_all_differ(writers, sampled))
        rounds.in_a_pass = std::min(rounds.in_a_pass, std::max(rounds.count / *runs, kAssumedTrips));
    return rounds;
}

}  // namespace

Rounds rounds_of_function(const binary::FunctionLoops& function, const FileSamples& samples) {
    std::vector<NodeId> outside_loops;
    for (NodeId id = 0; id < function.graph.size(); ++id) {
        if (!function.nest.innermost[id] && !function.graph[id].is_padding) outside_loops.push_back(id);
    }
    return {rounds_through(function.graph, outside_loops, samples), 1};
}

// Of a vector body and its remainder, the one with more samples speaks for the loop.
Rounds rounds_of_loop(const binary::FunctionLoops& function, size_t loop, const FileSamples& samples) {
    const auto is_its_own = [&](const MachineLoop& machine_loop) {
        const binary::NodeSet& nodes = function.loops[loop].nodes;
        const auto& parent = machine_loop.parent;
        return nodes.includes(machine_loop.nodes) &&
               !(parent && nodes.includes(function.nest.loops[*parent].nodes));
    };
    Rounds rounds;
    size_t most = 0;
    for (const MachineLoop& machine_loop : function.nest.loops) {
        if (!is_its_own(machine_loop)) continue;
        const size_t sampled = registers_in(function.graph, machine_loop, samples).size();
        if (sampled <= most) continue;
        most = sampled;
        rounds = rounds_of(function.graph, machine_loop, samples);
    }
    return rounds;
}

void raise_by_nesting(std::span<Rounds> rounds, std::span<const uint64_t> samples, const Nesting& nesting) {
    // No round is multiplied, so it settles.
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const auto& [scopes, count] : nesting) {
            const auto [outer, inner] = scopes;
            const auto shared = static_cast<double>(count);
            if (shared < kFillingShare * static_cast<double>(samples[outer])) continue;
            const double passes = rounds[inner].passes() * (shared / static_cast<double>(samples[inner]));
            if (passes <= rounds[outer].count) continue;
            rounds[outer].count = passes;
            has_changed = true;
        }
    }
}

}  // namespace perfregion::automatic
