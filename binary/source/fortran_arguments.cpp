#include "binary/source/fortran_arguments.hpp"

#include <span>

#include "binary/code/native.hpp"
#include "binary/source/types.hpp"

namespace perfregion::binary {
namespace {

enum class Way : uint8_t { unknown, value, reference };

// The first one: it holds on entry, or once the prologue has stored the argument.
std::span<const Dwarf_Op> first_location(Dwarf_Die& parameter, uint64_t address) {
    Dwarf_Attribute attribute;
    Dwarf_Op* steps = nullptr;
    size_t count = 0;
    if (dwarf_attr(&parameter, DW_AT_location, &attribute) == nullptr) return {};
    if (dwarf_getlocation_addr(&attribute, address, &steps, &count, 1) != 1) return {};
    return {steps, count};
}

Way way_of(std::span<const Dwarf_Op> steps) {
    if (steps.empty()) return Way::unknown;
    const unsigned first = steps[0].atom;
    const bool is_register = (first >= DW_OP_reg0 && first <= DW_OP_reg31) || first == DW_OP_regx;
    const bool is_based = first >= DW_OP_breg0 && first <= DW_OP_breg31;
    const bool is_in_frame = first == DW_OP_fbreg || first == DW_OP_breg0 + native::kStackPointer ||
                             first == DW_OP_breg0 + native::kFramePointer;
    if (steps.size() == 1 && (is_register || is_in_frame)) return Way::value;
    if (steps.size() == 1 && is_based && steps[0].number == 0) return Way::reference;
    if (steps.size() == 2 && is_in_frame && steps[1].atom == DW_OP_deref) return Way::reference;
    return Way::unknown;
}

// The parameter's counterpart in the procedure's code, which may list them in another order.
Way way_in(Dwarf_Die& procedure, const Dwarf_Die& parameter, uint64_t address) {
    Way way = Way::unknown;
    for_each_child(procedure, [&](Dwarf_Die& child) {
        if (origin_of(child).addr == parameter.addr) way = way_of(first_location(child, address));
    });
    return way;
}

// These take one register, however they are passed.
bool is_array_or_string(Dwarf_Die& parameter) {
    auto type = type_of(parameter);
    return type && (dwarf_tag(&*type) == DW_TAG_array_type || dwarf_tag(&*type) == DW_TAG_string_type);
}

}  // namespace

bool is_fortran_entry(Dwarf_Die& die) {
    constexpr int kFortran18 = 0x2d;
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(&die, &unit, nullptr, nullptr));
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08 || language == kFortran18;
}

plan::IntegerType fortran_argument_type(Dwarf_Die& procedure, uint64_t address, uint32_t index) {
    std::optional<plan::IntegerType> found;
    Dwarf_Die declaration = origin_of(procedure);
    for_each_child(declaration, [&](Dwarf_Die& parameter) {
        if (found || dwarf_tag(&parameter) != DW_TAG_formal_parameter) return;
        const Way way = way_in(procedure, parameter, address);
        const Passing passing = passing_of(parameter);
        if (way == Way::value && passing.kind == Passing::no_integer_register) return;
        const bool takes_one =
            way == Way::reference || passing.kind == Passing::one_register || is_array_or_string(parameter);
        if (takes_one && index-- != 0) return;
        found.emplace();
        if (way == Way::unknown || passing.kind != Passing::one_register || passing.is_pointer) return;
        found = passing.width;
        found->by_reference = way == Way::reference;
    });
    return found.value_or(plan::IntegerType{});
}

}  // namespace perfregion::binary
