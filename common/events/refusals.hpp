// Why an event is not counted, and what to do about it.
#pragma once
#include <algorithm>
#include <cerrno>
#include <string_view>

#include "common/events/plan.hpp"

namespace perfregion {

template <size_t Size>
void set_text(char (&field)[Size], std::string_view text) {
    *std::copy_n(text.data(), std::min(text.size(), Size - 1), field) = '\0';
}

void refuse(layout::EventRecord& record, layout::Availability availability, std::string_view reason);

// For a counter that perf_event_open refused with this errno.
void refuse_unopened(layout::EventRecord& record, const CounterPlan& counter, int error);

inline bool is_denial(int error) { return error == EACCES || error == EPERM; }

}  // namespace perfregion
