// Code without a symbol is known only by its unwind rules, and not all that has such rules is a function.
#pragma once
#include "binary/files/object.hpp"

namespace perfregion::binary {

class NamelessCheck {
public:
    explicit NamelessCheck(const Object& object) : object_(object) {}

    // Why this is no function; or null, as for all that have a name.
    const char* objection(const Function& function) const;

private:
    bool is_in_linkage_table(uint64_t address) const;
    bool jumps_into_another(const Function& function) const;
    bool is_branched_to(const Function& function) const;

    const Object& object_;
};

}  // namespace perfregion::binary
