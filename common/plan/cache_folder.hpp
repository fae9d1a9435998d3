// Where a run keeps its plans, so that its processes plan each file once: /tmp/perfregion-plans-UID/RUN.
// A plan is code, so each user has a private folder and trusts no other.
#pragma once
#include <cstdint>

#include "common/base/sys.hpp"

namespace perfregion::plan {

enum class IfMissing { fail, make };

// Making one also removes those that killed runs and daemons left behind over a day ago.
sys::File open_cache(uint64_t run, IfMissing if_missing);
void remove_cache(uint64_t run);

}  // namespace perfregion::plan
