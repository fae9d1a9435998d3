// Walking DWARF entries. Only for a caller that has a Dwarf, so libdw is loaded.
#pragma once
#include <dwarf.h>

#include <optional>

#include "common/symbols/libraries.hpp"

namespace perfregion::symbols {

// Deeper entries are not looked at, so that a damaged file cannot exhaust the stack.
inline constexpr int kDeepestDie = 100;

// Until visit(Dwarf_Die&) returns false.
template <class Visit>
void for_each_unit(Dwarf* dwarf, Visit visit) {
    Dwarf_Die die;
    for (Dwarf_CU* unit = nullptr;
         libdw()->dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
        if (die.addr != nullptr && !visit(die)) return;
    }
}

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
    Dwarf_Die child;
    if (libdw()->dwarf_child(&parent, &child) != 0) return;
    do {
        visit(child);
    } while (libdw()->dwarf_siblingof(&child, &child) == 0);
}

// Where a function's code begins: a cold part comes second.
inline std::optional<uint64_t> entry_of(Dwarf_Die& die) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    if (libdw()->dwarf_ranges(&die, 0, &base, &start, &end) <= 0) return std::nullopt;
    return start;
}

// These look in the entry's declaration and abstract origin too. Null or 0 if it has no such attribute.
inline const char* text_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    return libdw()->dwarf_formstring(libdw()->dwarf_attr_integrate(&die, name, &attribute));
}

inline uint64_t number_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    libdw()->dwarf_formudata(libdw()->dwarf_attr_integrate(&die, name, &attribute), &value);
    return value;
}

}  // namespace perfregion::symbols
