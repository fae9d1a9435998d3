// Puts hooks on the functions of one object.
#pragma once
#include "common/patching/patchable.hpp"
#include "preload/patching/loaded.hpp"
#include "preload/sites/hook.hpp"

namespace perfregion {

// One hook to be made. A function has at most one of each origin, its lap last.
struct Target : patching::Candidate {
    Origin origin;
    uint32_t pattern;
    size_t name_at;  // in the names that come with it
    IntegerType ops_type;
    bool is_clone;
    uintptr_t thunk;
    uintptr_t bound_to;  // where calls went before

    void refuse(const char* why) { method = patching::Method::refused, reason = why; }
    bool is_refused() const { return method == patching::Method::refused; }
};

// The targets are judged already, and in order of address. Those that fail are refused.
void patch_targets(const Loaded& loaded, const symbols::Object& object, std::span<const Loaded> all,
                   std::span<Target> targets, const char* names);

}  // namespace perfregion
