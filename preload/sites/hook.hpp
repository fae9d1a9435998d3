// Where a region comes from: a marker's text, or a hooked function.
#pragma once
#include <cstdint>

#include "common/recording/origins.hpp"
#include "preload/sites/operand.hpp"
#include "preload/support/muting.hpp"

namespace perfregion {

using layout::kOrigins;
using layout::Origin;

class Split;

// What comes before a call's begin.
enum class Prelude : uint8_t {
    none,
    lap,    // the last call ends
    split,  // the hook of the argument's value takes this one's place
};

// A Hook's address stands for its name wherever a marker passes its text.
struct Hook {
    uintptr_t original;  // runs the function as it was
    const char* name;    // lasts for ever. Hooks of one name and origin are one region
    uint64_t key;        // differs between hooks in the bits that no address has
    Origin origin;
    Prelude prelude;
    Ops ops;
    RuleNumbers rules;
    bool has_rules;  // the planner has matched their patterns, as it knows the function's other names
    uint8_t lap_number;
    Muting heard_up_to;  // usually none
    Split* split;
    // If set, changes the register arguments of a call that is not measured.
    void (*edit)(uint64_t* arguments);
};

inline Prelude usual_prelude(Origin origin) {
    return traits_of(origin).ends_at_next_begin ? Prelude::lap : Prelude::none;
}

inline constexpr uint32_t kMaxLaps = 32;
inline constexpr uint32_t kMaxHooks = 65534;
// Not wiped by fork: the child's code is patched too.
extern Hook hooks[kMaxHooks];

inline const Hook* as_hook(const char* name) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(name) - reinterpret_cast<uintptr_t>(hooks);
    return offset < sizeof hooks ? reinterpret_cast<const Hook*>(name) : nullptr;
}

inline const char* as_name(const Hook& hook) { return reinterpret_cast<const char*>(&hook); }

}  // namespace perfregion
