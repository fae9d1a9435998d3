// Counts the calls that this process cannot record. That takes no system call, so it works in any sandbox.
#pragma once
#include "common/base/sys.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

// Maps the header in which this process, and those that it forks, count while they have no file of their own.
// The first file that can be mapped is kept.
void count_unrecorded_in(const sys::File& process_file);
// Likewise, with the launcher's plan.
void count_unrecorded_in_plan();

// Whether a report will show them.
bool unrecorded_calls_are_reported();

struct Loss {
    layout::Unrecorded::Cause cause;
    int error = 0;
};
void count_unrecorded_call(Loss loss);

}  // namespace perfregion
