// A second estimate of how often code runs. Where each instruction waits for the one before, those at the
// entries and exits run in their shadow, and get no sample however often they run. But the time in a body
// tells roughly how many rounds it made, and a loop's counter how many rounds a run has.
#pragma once
#include <limits>

#include "cli/run/auto/witnesses.hpp"
#include "common/arch/sampled_registers.hpp"

namespace perfregion::automatic {

// A round is a call of a function, or an iteration of a loop.
struct Rounds {
    double count = 0;
    double in_a_pass = std::numeric_limits<double>::infinity();  // if that is not known

    double passes() const { return count / in_a_pass; }
};

// Of some of the samples that were at an instruction, or in a call that it made.
using RegistersByAddress = std::map<uint64_t, std::vector<arch::SampledRegisters>>;

struct FileSamples {
    SamplesByAddress counts;
    RegistersByAddress registers;
    double nanoseconds = 0;  // of one
};

Rounds rounds_of_function(const binary::FunctionLoops& function, const FileSamples& samples);
Rounds rounds_of_loop(const binary::FunctionLoops& function, size_t loop, const FileSamples& samples);

// So many samples had one scope directly in another, with no function or loop between them.
using Nesting = std::map<std::pair<size_t, size_t>, uint64_t>;  // by the outer and the inner

// What fills much of a scope is passed about once in each of its rounds. `samples` are each scope's, in all.
void raise_by_nesting(std::span<Rounds> rounds, std::span<const uint64_t> samples, const Nesting& nesting);

}  // namespace perfregion::automatic
