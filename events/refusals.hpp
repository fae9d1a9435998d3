// Why an event is not counted, and what to do about it.
#pragma once
#include <algorithm>
#include <cerrno>
#include <string_view>

#include "events/event.hpp"

namespace perfregion {

template <size_t Size>
void set_text(char (&field)[Size], std::string_view text) {
    *std::copy_n(text.data(), std::min(text.size(), Size - 1), field) = '\0';
}

void refuse(layout::EventRecord& record, layout::Availability availability, std::string_view reason);

// For a counter that perf_event_open refused with this errno.
void refuse_unopened(layout::EventRecord& record, const CounterSpec& counter, int error);

// For an event that has a refusal of its own.
void refuse_named(layout::EventRecord& record, const Event& event);

// For an event of a core type outside the affinity mask.
void refuse_out_of_reach(layout::EventRecord& record);

inline bool is_denial(int error) { return error == EACCES || error == EPERM; }

// getrusage counts context switches without any privilege.
inline bool falls_back_to_rusage(const CounterSpec& counter, int error) {
    return is_denial(error) && is_context_switches(counter);
}

}  // namespace perfregion
