// How often a function is called, or a loop is run. Samples do not count that. But the instructions at the
// entries and exits run once each time, so the time that was sampled in them is proportional to it.
#pragma once
#include <map>

#include "binary/loops/loops.hpp"

namespace perfregion::automatic {

struct Witnesses {
    std::vector<uint64_t> addresses;
    size_t on_each_pass = 0;  // at least so many of them run
};

Witnesses witnesses_of_function(const binary::FunctionLoops& function);
Witnesses witnesses_of_loop(const binary::FunctionLoops& function, size_t loop);
// Where instructions have one size, and there is no graph.
Witnesses first_instructions(const binary::Function& function, size_t instruction_bytes);

// Whether a call ever ends in a return.
bool returns(const binary::FlowGraph& graph);

using SamplesByAddress = std::map<uint64_t, uint64_t>;

// Infinite if there is no witness.
double estimate_passes(const Witnesses& witnesses, const SamplesByAddress& samples,
                       double sample_nanoseconds);

}  // namespace perfregion::automatic
