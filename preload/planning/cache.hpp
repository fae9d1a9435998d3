// Plans that some process of this run has had already. See common/plan/cache_folder.hpp.
#pragma once
#include <cstdint>
#include <optional>

#include "preload/planning/planner.hpp"

namespace perfregion {

// Stands for the request so far.
uint64_t cache_key(const Request& request);
// Stands for that and the object's file as it is now. Nothing if that cannot be told.
std::optional<uint64_t> cache_key(uint64_t request_key, const LoadedObject& object);

// Null if there is none. `holder` keeps it.
const plan::FilePlan* find_cached(uint64_t key, Plans& holder);
// Only if it is final.
void add_to_cache(uint64_t key, const plan::FilePlan& plan);

// When the run ends.
void remove_plan_cache();

// For a request that has one answer. Null, with `why_not` set, if there is none.
const plan::FilePlan* ask_once(const Request& request, std::optional<uint64_t> key, Plans& holder,
                               const char*& why_not);

}  // namespace perfregion
