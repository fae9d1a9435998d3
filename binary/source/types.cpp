#include "binary/source/types.hpp"

namespace perfregion::binary {
namespace {

Passing passing_at_depth(Dwarf_Die& owner, int depth) {
    if (dwarf_hasattr_integrate(&owner, DW_AT_type) == 0) return {Passing::no_integer_register};
    const auto peeled = type_of(owner);
    if (!peeled) return {Passing::unclear};
    Dwarf_Die type = *peeled;
    const int size = dwarf_bytesize(&type);
    switch (dwarf_tag(&type)) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return {Passing::one_register, {64, false, false}, true};
    case DW_TAG_enumeration_type:
        if (depth == 0) {
            if (const Passing base = passing_at_depth(type, 1); base.kind == Passing::one_register)
                return base;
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

}  // namespace

Passing passing_of(Dwarf_Die& owner) { return passing_at_depth(owner, 0); }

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

}  // namespace perfregion::binary
