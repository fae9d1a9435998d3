#include "binary/search/folding.hpp"

#include "binary/names/demangle.hpp"
#include "binary/names/suffixes.hpp"

namespace perfregion::binary {
namespace {

// An alias has no entry of its own. A folded function keeps its entry, though perhaps not its address.
void add_defined_names(Dwarf_Die& scope, std::unordered_set<std::string_view>& names, int depth) {
    for_each_child(scope, [&](Dwarf_Die& child) {
        const int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < kDeepestDie)
            add_defined_names(child, names, depth + 1);
        if (tag != DW_TAG_subprogram || dwarf_hasattr(&child, DW_AT_declaration) != 0) return;
        const char* name = text_of(child, DW_AT_linkage_name);
        if (name == nullptr) name = text_of(child, DW_AT_name);
        if (name != nullptr) names.emplace(name);
    });
}

// As libraries write their aliases.
bool looks_like_alias(const Symbol& symbol) {
    const std::string_view name = symbol.name();
    return !looks_mangled(name) && (symbol.is_weak || symbol.is_old_version || name.starts_with('_'));
}

}  // namespace

bool FoldingCheck::is_defined_in_source(const Symbol& symbol) {
    if (!defined_) {
        defined_.emplace();
        object_.debug_info().for_each_unit(
            [&](Unit& unit) { add_defined_names(unit.entries, *defined_, 0); });
    }
    return defined_->contains(split_suffix(symbol.name()).text);
}

FoldingCheck::Kinship FoldingCheck::kinship(const Function& function, const Symbol& one,
                                            const Symbol& other) {
    const Demangled names(split_suffix(one.name()).text);
    const Demangled other_names(split_suffix(other.name()).text);
    // Such as the two symbols of a constructor.
    if (names.name == other_names.name && names.parameters == other_names.parameters) return Kinship::alias;
    if (names.mangling != Mangling::none && other_names.mangling != Mangling::none) return Kinship::folded;

    // The system's debug files take long to read, and its libraries have aliases everywhere.
    const bool is_likely_alias = looks_like_alias(one) || looks_like_alias(other);
    if (is_likely_alias && !has_dwarf(object_.file())) return Kinship::alias;
    const auto defined = std::ranges::count_if(
        function.symbols, [&](const Symbol& symbol) { return is_defined_in_source(symbol); });
    if (defined >= 2 && is_defined_in_source(other)) return Kinship::folded;
    // An alias is in the source file of its function.
    if (!is_likely_alias && one.source != 0 && other.source != 0 && one.source != other.source)
        return Kinship::folded;
    // Rust's compiler folds functions itself, and keeps one entry.
    if (names.mangling == Mangling::rust || other_names.mangling == Mangling::rust) return Kinship::folded;
    return defined != 0 || is_likely_alias ? Kinship::alias : Kinship::unknown;
}

Folded FoldingCheck::folded_with(const Function& function, const Symbol& symbol) {
    Folded folded;
    const std::string own_name = Demangled(split_suffix(symbol.name()).text).name;
    for (const Symbol& other : function.symbols) {
        if (folded.surely.has_more()) break;
        const Kinship kind = &other == &symbol ? Kinship::alias : kinship(function, symbol, other);
        if (kind == Kinship::alias) continue;
        const Demangled names(split_suffix(other.name()).text);
        (kind == Kinship::folded ? folded.surely : folded.perhaps)
            .add(names.name == own_name ? names.name + names.parameters : names.name);
    }
    return folded;
}

}  // namespace perfregion::binary
