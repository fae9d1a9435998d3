#include "preload/support/simulation.hpp"

#include <elf.h>

#include <atomic>

#include "events/simulated.hpp"
#include "preload/support/muting.hpp"

// The linker defines these.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;
extern "C" [[gnu::visibility("hidden")]] const char _end[];
// NOLINTEND(bugprone-reserved-identifier)

namespace perfregion {
namespace {

std::atomic<bool> simulator_answered;

void tell(uint64_t code, uint64_t a, uint64_t b = 0, uint64_t c = 0) {
    if (simulator_answered) simulator::request(code, a, b, c);
}

}  // namespace

void greet_simulator() {
    const auto start = reinterpret_cast<uintptr_t>(&__ehdr_start);
    const auto end = reinterpret_cast<uintptr_t>(_end);
    if (simulator::request(simulator::kHello, start, end) == simulator::kProtocol) simulator_answered = true;
}

bool is_simulated() { return simulator_answered; }

void name_mute_flag() { tell(simulator::kNameMuteFlag, reinterpret_cast<uintptr_t>(&thread_muting)); }

void name_process_file(const char* name) {
    tell(simulator::kNameProcessFile, reinterpret_cast<uintptr_t>(name));
}

void name_hook_code(std::span<const uint8_t> code) {
    tell(simulator::kNameHookCode, reinterpret_cast<uintptr_t>(code.data()), code.size());
}

void name_thunk(uintptr_t thunk, uintptr_t function, bool lacks_jumps) {
    const uint64_t traits = simulator::kIsThunk | (lacks_jumps ? simulator::kLacksJumps : 0);
    tell(simulator::kNameOriginal, thunk, function, traits);
}

void name_displaced_code(uintptr_t code, std::span<const plan::StandIn> stand_ins, uintptr_t bias) {
    for (const plan::StandIn& stand_in : stand_ins) {
        uint64_t traits = stand_in.original_size;
        if (stand_in.counts_as_branch) traits |= simulator::kIsBranch;
        if (stand_in.is_inverted) traits |= simulator::kIsInverted;
        if (stand_in.counts_jump_back) traits |= simulator::kIsFirst;
        if (stand_in.original_size == 0) traits |= simulator::kIsAdded;
        traits |= stand_in.added_jumps_before << simulator::kAddedJumpsShift;
        tell(simulator::kNameOriginal, code + stand_in.at, bias + stand_in.original, traits);
    }
}

}  // namespace perfregion
