#include "binary/source/signatures.hpp"

#include "binary/names/fortran.hpp"
#include "binary/names/suffixes.hpp"
#include "binary/source/argument_layout.hpp"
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

std::optional<Dwarf_Die> declared_signature_at(const Object& object, uint64_t address) {
    const auto function = object.function_at(address);
    if (function && !function->symbols.empty() && split_suffix(function->symbols[0].name()).is_reshaped)
        return std::nullopt;
    return signature_at(object, address);
}

struct Argument {
    ArgumentLayout before;
    plan::IntegerType type{};
    bool is_missing = false;
};

Argument find_argument(Dwarf_Die& function, uint32_t index) {
    Argument argument;
    ArgumentLayout& layout = argument.before;
    // A structure may be returned through a hidden first argument.
    if (passing_of(function).kind == Passing::unclear) layout.add_hidden();
    // -g1 and assemblers list no parameters, whatever there are.
    bool is_listed = dwarf_hasattr_integrate(&function, DW_AT_prototyped) != 0;
    bool is_found = false;
    bool has_unlisted = false;
    Dwarf_Die declaration = origin_of(function);
    for_each_child(declaration, [&](Dwarf_Die& child) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_formal_parameter_pack || tag == DW_TAG_unspecified_parameters)
            has_unlisted = true;
        if (is_found || has_unlisted || tag != DW_TAG_formal_parameter) return;
        is_listed = true;
        const Passing passing = passing_of(child);
        if (passing.kind == Passing::no_integer_register) return layout.add_float(child);
        if (passing.kind == Passing::unclear) return layout.add_unclear(child);
        is_found = layout.integers() == index;
        if (!is_found) return layout.add_integer();
        if (layout.is_exact()) argument.type = passing.width;
    });
    argument.is_missing = is_listed && !is_found && !has_unlisted && layout.is_exact();
    return argument;
}

}  // namespace

plan::IntegerType argument_type(const Object& object, uint64_t function_address, uint32_t index) {
    auto die = declared_signature_at(object, function_address);
    if (!die || passing_of(*die).kind == Passing::unclear) return {};
    if (is_fortran_entry(*die)) return fortran_argument_type(*die, function_address, index);
    return find_argument(*die, index).type;
}

ArgumentPlace argument_place(const Object& object, uint64_t function_address, uint32_t index) {
    auto die = declared_signature_at(object, function_address);
    if (!die || is_fortran_entry(*die)) return {ArgumentPlace::found, index};
    const Argument argument = find_argument(*die, index);
    if (argument.is_missing) return {ArgumentPlace::missing, 0};
    const std::optional<uint32_t> word = argument.before.word_of(index);
    if (!word) return {ArgumentPlace::unknown, 0};
    return {ArgumentPlace::found, *word};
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
