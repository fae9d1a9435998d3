// The events of --mode simulate. simulator/README.md has the protocol; the two share no code.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/arch/arch.hpp"
#include "events/plan.hpp"

namespace perfregion::simulator {

inline constexpr std::string_view kDefaultEvents =
    "instructions,L1-dcache-load-misses,LLC-load-misses,branch-misses";
inline constexpr const char* kNoTime =
    "under simulation, time would be the simulator's and not the program's";

// Tells Valgrind where the simulator is.
inline constexpr const char* kToolFolderVariable = "VALGRIND_LIB";

// The simulator's number for an event, by its canonical name.
std::optional<uint32_t> counter_for(std::string_view canonical);
// For an event that has none.
const char* why_not(const layout::EventRecord& event, const CounterSpec& counter);

inline constexpr uint64_t kHello = 0x50520000;
inline constexpr uint64_t kNameMuteFlag = kHello + 1;
inline constexpr uint64_t kRead = kHello + 2;
inline constexpr uint64_t kNameHookCode = kHello + 3;
inline constexpr uint64_t kNameOriginal = kHello + 4;
inline constexpr uint64_t kNameRegions = kHello + 5;
inline constexpr uint64_t kNameProcessFile = kHello + 6;
inline constexpr uint64_t kReadAllThreads = kHello + 7;
// These two are Valgrind's own.
inline constexpr uint64_t kRunningOnValgrind = 0x1001;
inline constexpr uint64_t kDiscardTranslations = 0x1002;
inline constexpr uint64_t kProtocol = 3;

// An original's traits are its size and these bits.
inline constexpr uint64_t kIsBranch = 1 << 8;
inline constexpr uint64_t kIsInverted = 1 << 9;
inline constexpr uint64_t kIsFirst = 1 << 10;
inline constexpr uint64_t kIsThunk = 1 << 11;
inline constexpr uint64_t kLacksJumps = 1 << 12;
inline constexpr uint64_t kIsAdded = 1 << 13;
inline constexpr unsigned kAddedJumpsShift = 14;

// Where the simulator finds the innermost region. All but `settled` are offsets.
struct RegionLayout {
    uint64_t top, interrupting;                                      // in a Thread
    uint64_t open_as, owner, skipped, started, node_offset, record;  // in a Slot
    uint64_t calls, inner_calls;                                     // in a NodeRecord
    uint64_t settled;
};

// Goes up whenever the same program gets other counts, so that older baselines are known.
inline constexpr uint32_t kRevision = 2;

// Gives 0, and does nothing, outside Valgrind.
[[gnu::always_inline]] inline uint64_t request(uint64_t code, uint64_t a = 0, uint64_t b = 0,
                                               uint64_t c = 0) {
    const uint64_t arguments[6] = {code, a, b, c};
    return arch::valgrind_request(arguments);
}

}  // namespace perfregion::simulator
