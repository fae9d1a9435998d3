// The part of Object that reads the types of arguments and results from DWARF.
#include <algorithm>

#include "common/symbols/dies.hpp"
#include "common/symbols/elf_file.hpp"
#include "common/symbols/names.hpp"
#include "common/symbols/object.hpp"

namespace perfregion::symbols {
namespace {

struct Passing {
    // `unclear` is for structures and the like, which may take any number of integer registers.
    enum { no_integer_register, one_register, unclear } kind;
    IntegerWidth width{};
};

Passing passing_of(Dwarf_Die& owner, int depth = 0) {
    const Libdw& lib = *libdw();
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (lib.dwarf_attr_integrate(&owner, DW_AT_type, &attribute) == nullptr)
        return {Passing::no_integer_register};
    if (lib.dwarf_formref_die(&attribute, &type) == nullptr || lib.dwarf_peel_type(&type, &type) != 0) {
        return {Passing::unclear};
    }
    const int size = lib.dwarf_bytesize(&type);
    switch (lib.dwarf_tag(&type)) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return {Passing::one_register, {64, false}};
    case DW_TAG_enumeration_type:
        if (depth == 0) {
            if (const Passing base = passing_of(type, 1); base.kind == Passing::one_register) return base;
        }
        return {Passing::unclear};
    case DW_TAG_base_type: break;
    default: return {Passing::unclear};
    }
    const uint64_t encoding = number_of(type, DW_AT_encoding);
    if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float) return {Passing::no_integer_register};
    if (size < 1 || size > 8) return {Passing::unclear};
    const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    return {Passing::one_register, {static_cast<uint8_t>(size * 8), is_signed}};
}

// The entry that lists every parameter in order, which a concrete instance need not do.
Dwarf_Die origin_of(Dwarf_Die die) {
    Dwarf_Attribute attribute;
    for (int depth = 0; depth < kDeepestDie; ++depth) {
        Dwarf_Die origin;
        if (libdw()->dwarf_attr(&die, DW_AT_abstract_origin, &attribute) == nullptr) break;
        if (libdw()->dwarf_formref_die(&attribute, &origin) == nullptr) break;
        die = origin;
    }
    return die;
}

}  // namespace

Dwarf* Object::dwarf() const {
    if (!dwarf_) {
        Elf* elf = has_section(".debug_info") ? elf_ : debug_elf_;
        const bool is_there = section_named(elf, ".debug_info") && libdw() != nullptr;
        dwarf_ = is_there ? libdw()->dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr;
    }
    return *dwarf_;
}

void Object::add_definitions(Dwarf_Die& parent, int depth) const {
    for_each_child(parent, [&](Dwarf_Die& child) {
        if (libdw()->dwarf_tag(&child) == DW_TAG_subprogram) {
            if (const auto entry = entry_of(child)) definitions_.add({*entry, child});
        }
        if (depth < kDeepestDie) add_definitions(child, depth + 1);
    });
}

// Nothing for a function whose signature the compiler changed.
std::optional<Dwarf_Die> Object::definition_at(uint64_t address) const {
    if (dwarf() == nullptr) return std::nullopt;
    const auto find = [&] { return with_key(definitions_, address, &Definition::address); };
    if (find().empty()) {
        for_each_unit(dwarf(), [&](Dwarf_Die& unit) {
            if (libdw()->dwarf_haspc(&unit, address) != 1) return true;
            definitions_.shrink_to(0);
            add_definitions(unit, 0);
            std::ranges::sort(definitions_, {}, &Definition::address);
            return false;
        });
    }
    // More than one: the linker folded functions that have the same code.
    if (find().size() != 1) return std::nullopt;
    Dwarf_Die die = find().front().die;
    if (number_of(die, DW_AT_calling_convention) == DW_CC_nocall) return std::nullopt;
    return origin_of(die);
}

IntegerWidth Object::argument_type(uint64_t function_address, uint32_t index) const {
    const auto function = function_at(function_address);
    if (function && !function->symbols.empty() && split_suffix(function->symbols[0].name()).is_reshaped)
        return {};
    auto die = definition_at(function_address);
    // A structure may be returned through a hidden first argument.
    if (!die || passing_of(*die).kind == Passing::unclear) return {};

    std::optional<IntegerWidth> width;
    for_each_child(*die, [&](Dwarf_Die& child) {
        const int tag = libdw()->dwarf_tag(&child);
        if (!width && tag == DW_TAG_GNU_formal_parameter_pack) width.emplace();
        if (width || tag != DW_TAG_formal_parameter) return;
        const Passing passing = passing_of(child);
        if (passing.kind == Passing::no_integer_register) return;
        if (passing.kind == Passing::unclear || index-- == 0) width = passing.width;
    });
    return width.value_or(IntegerWidth{});
}

IntegerWidth Object::result_type(uint64_t function_address) const {
    auto die = definition_at(function_address);
    return die ? passing_of(*die).width : IntegerWidth{};
}

}  // namespace perfregion::symbols
