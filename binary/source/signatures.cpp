#include "binary/source/signatures.hpp"

#include "binary/names/suffixes.hpp"

namespace perfregion::binary {
namespace {

struct Passing {
    // `unclear` is for structures and the like, which may take any number of integer registers.
    enum { no_integer_register, one_register, unclear } kind;
    plan::IntegerType width{};
};

Passing passing_of(Dwarf_Die& owner, int depth = 0) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (dwarf_attr_integrate(&owner, DW_AT_type, &attribute) == nullptr)
        return {Passing::no_integer_register};
    if (dwarf_formref_die(&attribute, &type) == nullptr || dwarf_peel_type(&type, &type) != 0) {
        return {Passing::unclear};
    }
    const int size = dwarf_bytesize(&type);
    switch (dwarf_tag(&type)) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return {Passing::one_register, {64, false, false}};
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
    return {Passing::one_register, {static_cast<uint8_t>(size * 8), is_signed, false}};
}

// The entry that lists every parameter in order, which a concrete instance need not do.
Dwarf_Die origin_of(Dwarf_Die die) {
    Dwarf_Attribute attribute;
    for (int depth = 0; depth < kDeepestDie; ++depth) {
        Dwarf_Die origin;
        if (dwarf_attr(&die, DW_AT_abstract_origin, &attribute) == nullptr) break;
        if (dwarf_formref_die(&attribute, &origin) == nullptr) break;
        die = origin;
    }
    return die;
}

// Nothing for a function whose signature the compiler changed, or that shares its code with another.
std::optional<Dwarf_Die> signature_at(const Object& object, uint64_t address) {
    std::vector<Dwarf_Die> dies = object.debug_info().definitions_at(address);
    if (dies.size() != 1 || number_of(dies[0], DW_AT_calling_convention) == DW_CC_nocall) return std::nullopt;
    return origin_of(dies[0]);
}

}  // namespace

plan::IntegerType argument_type(const Object& object, uint64_t function_address, uint32_t index) {
    const auto function = object.function_at(function_address);
    if (function && !function->symbols.empty() && split_suffix(function->symbols[0].name()).is_reshaped)
        return {};
    auto die = signature_at(object, function_address);
    // A structure may be returned through a hidden first argument.
    if (!die || passing_of(*die).kind == Passing::unclear) return {};

    std::optional<plan::IntegerType> width;
    for_each_child(*die, [&](Dwarf_Die& child) {
        const int tag = dwarf_tag(&child);
        if (!width && tag == DW_TAG_GNU_formal_parameter_pack) width.emplace();
        if (width || tag != DW_TAG_formal_parameter) return;
        const Passing passing = passing_of(child);
        if (passing.kind == Passing::no_integer_register) return;
        if (passing.kind == Passing::unclear || index-- == 0) width = passing.width;
    });
    return width.value_or(plan::IntegerType{});
}

plan::IntegerType result_type(const Object& object, uint64_t function_address) {
    auto die = signature_at(object, function_address);
    return die ? passing_of(*die).width : plan::IntegerType{};
}

}  // namespace perfregion::binary
