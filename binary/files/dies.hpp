// Walking DWARF entries.
#pragma once
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>

namespace perfregion::binary {

// Deeper entries are not looked at, so that a damaged file cannot exhaust the stack.
inline constexpr int kDeepestDie = 512;

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
    Dwarf_Die child;
    if (dwarf_child(&parent, &child) != 0) return;
    do {
        visit(child);
    } while (dwarf_siblingof(&child, &child) == 0);
}

// Calls visit(start, end) for each piece of the entry's code.
template <class Visit>
void for_each_range(Dwarf_Die& die, Visit visit) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) visit(start, end);
}

// Where a function's code begins: a cold part comes second.
inline std::optional<uint64_t> entry_of(Dwarf_Die& die) {
    std::optional<uint64_t> entry;
    for_each_range(die, [&](uint64_t start, uint64_t) { entry = entry.value_or(start); });
    return entry;
}

// These look in the entry's declaration and abstract origin too. Null or 0 if it has no such attribute.
inline const char* text_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

inline uint64_t number_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value);
    return value;
}

// Without typedefs and qualifiers.
inline std::optional<Dwarf_Die> type_of(Dwarf_Die& owner) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (dwarf_formref_die(dwarf_attr_integrate(&owner, DW_AT_type, &attribute), &type) == nullptr)
        return std::nullopt;
    return dwarf_peel_type(&type, &type) == 0 ? std::optional(type) : std::nullopt;
}

}  // namespace perfregion::binary
