#include "binary/source/signatures.hpp"

#include "binary/names/fortran.hpp"
#include "binary/names/suffixes.hpp"
#include "binary/source/fortran_arguments.hpp"
#include "binary/source/types.hpp"

namespace perfregion::binary {
namespace {

// Nothing for a function whose signature the compiler changed, or that shares its code with another.
std::optional<Dwarf_Die> signature_at(const Object& object, uint64_t address) {
    std::vector<Dwarf_Die> dies = object.debug_info().definitions_at(address);
    if (dies.size() != 1 || number_of(dies[0], DW_AT_calling_convention) == DW_CC_nocall) return std::nullopt;
    return dies[0];
}

}  // namespace

plan::IntegerType argument_type(const Object& object, uint64_t function_address, uint32_t index) {
    const auto function = object.function_at(function_address);
    if (function && !function->symbols.empty() && split_suffix(function->symbols[0].name()).is_reshaped)
        return {};
    auto die = signature_at(object, function_address);
    // A structure may be returned through a hidden first argument.
    if (!die || passing_of(*die).kind == Passing::unclear) return {};
    if (is_fortran_entry(*die)) return fortran_argument_type(*die, function_address, index);

    std::optional<plan::IntegerType> width;
    Dwarf_Die declaration = origin_of(*die);
    for_each_child(declaration, [&](Dwarf_Die& child) {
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

bool is_fortran(const Object& object, const Function& function) {
    std::vector<Dwarf_Die> dies = object.debug_info().definitions_at(function.address);
    if (!dies.empty()) return is_fortran_entry(dies[0]);
    return std::ranges::any_of(function.symbols, [&](const Symbol& symbol) {
        const std::string_view stem = split_suffix(symbol.name()).text;
        return !fortran_scoped_name(stem).empty() ||
               (object.has_fortran() && !fortran_plain_name(stem).empty());
    });
}

bool returns_future(const Object& object, uint64_t function_address) {
    auto die = signature_at(object, function_address);
    auto type = die ? type_of(*die) : std::nullopt;
    const char* name = type ? dwarf_diename(&*type) : nullptr;
    return name != nullptr && std::string_view(name).starts_with("{async_fn_env#");
}

std::optional<bool> is_async_body(const Object& object, uint64_t function_address) {
    std::vector<Dwarf_Die> dies = object.debug_info().definitions_at(function_address);
    const char* name = dies.empty() ? nullptr : text_of(dies[0], DW_AT_name);
    if (name == nullptr) return std::nullopt;
    return std::string_view(name).starts_with("{async_fn#");
}

}  // namespace perfregion::binary
