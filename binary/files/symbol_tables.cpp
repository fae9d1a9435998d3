// The part of Object that reads symbol tables.
#include <algorithm>
#include <cstring>
#include <tuple>

#include "binary/files/object.hpp"
#include "binary/files/unpack.hpp"
#include "binary/files/with_key.hpp"
#include "binary/names/fortran.hpp"
#include "binary/names/suffixes.hpp"

namespace perfregion::binary {
namespace {

constexpr uint16_t kOldVersion = 0x8000;

template <class T>
bool read_at(std::span<const char> bytes, size_t offset, T& value) {
    if (offset + sizeof value > bytes.size()) return false;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return true;
}

class VersionNames {
public:
    explicit VersionNames(const Section& section) {
        const auto bytes = section.items<char>();
        const auto strings = section.strings();
        Elf64_Verdef entry{};
        Elf64_Verdaux name{};
        for (size_t at = 0; read_at(bytes, at, entry) && read_at(bytes, at + entry.vd_aux, name);) {
            if ((entry.vd_flags & VER_FLG_BASE) == 0 && name.vda_name < strings.size()) {
                versions_.push_back({entry.vd_ndx, &strings[name.vda_name]});
            }
            if (entry.vd_next == 0) break;
            at += entry.vd_next;
        }
    }

    const char* operator[](uint16_t index) const {
        const auto found = std::ranges::find(versions_, index, &Version::index);
        return found == versions_.end() ? nullptr : found->name;
    }

private:
    struct Version {
        uint16_t index;
        const char* name;
    };
    std::vector<Version> versions_;
};

// Lower is better: the name that a programmer would have written.
auto rank_of(const Symbol& symbol) {
    const std::string_view name = symbol.name();
    return std::tuple(!symbol.is_exported, symbol.is_old_version, name.find_first_not_of('_'), name.size(),
                      name);
}

// Leaves each name once, the best first. Returns the new end.
Symbol* tidy_aliases(Symbol* first, Symbol* last) {
    if (last - first == 1) return last;
    std::sort(first, last, [](const Symbol& a, const Symbol& b) {
        return std::tuple(a.name(), !a.is_exported, a.is_old_version) <
               std::tuple(b.name(), !b.is_exported, b.is_old_version);
    });
    last = std::unique(first, last, [](const Symbol& a, const Symbol& b) { return a.name() == b.name(); });
    std::sort(first, last, [](const Symbol& a, const Symbol& b) { return rank_of(a) < rank_of(b); });
    return last;
}

std::string_view owner_of(const Symbol& cold) { return owner_of_cold_part(cold.name()); }

}  // namespace

void Object::read_table(const ElfFile& file, uint32_t type) {
    const bool is_dynamic = type == SHT_DYNSYM;
    const Section table = file.section_of_type(type);
    const auto entries = table.items<Elf64_Sym>();
    const auto strings = table.strings();
    const auto versions = (is_dynamic ? file.section_of_type(SHT_GNU_versym) : Section()).items<uint16_t>();
    const VersionNames version_names(is_dynamic ? file.section_of_type(SHT_GNU_verdef) : Section());

    // Assembly often leaves the type out, and so do labels that are no functions.
    const auto starts_frame = [&](uint64_t address) {
        const auto range = unwind_range_at(address);
        return range && range->address == address;
    };
    symbols_.reserve(symbols_.size() + entries.size());
    uint32_t source = 0;
    for (size_t i = 0; i < entries.size(); ++i) {
        const Elf64_Sym& entry = entries[i];
        const int kind = ELF64_ST_TYPE(entry.st_info);
        const bool is_local = ELF64_ST_BIND(entry.st_info) == STB_LOCAL;
        if (kind == STT_FILE) ++source;
        if (entry.st_name == 0 || entry.st_name >= strings.size()) continue;
        if (!has_fortran_ && (kind == STT_FILE || !is_local))
            has_fortran_ = is_sign_of_fortran(&strings[entry.st_name], kind == STT_FILE);
        if (entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS) continue;
        if (kind != STT_FUNC && kind != STT_GNU_IFUNC &&
            (kind != STT_NOTYPE || is_local || !starts_frame(entry.st_value))) {
            continue;
        }
        const uint16_t version = i < versions.size() ? versions[i] : 0;
        const Symbol symbol{.address = entry.st_value,
                            .size = entry.st_size,
                            .text = &strings[entry.st_name],
                            .version = version_names[version & ~kOldVersion],
                            .source = is_local ? source : 0,
                            .is_ifunc = kind == STT_GNU_IFUNC,
                            .is_weak = ELF64_ST_BIND(entry.st_info) == STB_WEAK,
                            .is_exported = is_dynamic && !is_local,
                            .is_old_version = (version & kOldVersion) != 0};
        (is_local && !owner_of_cold_part(symbol.text).empty() ? cold_parts_ : symbols_).push_back(symbol);
    }
}

void Object::read_symbols() {
    const ElfFile* full = debug_file_ && debug_file_->section_of_type(SHT_SYMTAB) ? &*debug_file_ : &file_;
    if (!full->section_of_type(SHT_SYMTAB)) embedded_file_ = embedded_symbols(file_);
    if (embedded_file_) full = &*embedded_file_;
    is_stripped_ = !full->section_of_type(SHT_SYMTAB);
    read_table(file_, SHT_DYNSYM);
    read_table(*full, SHT_SYMTAB);

    const auto place = [](const Symbol& symbol) { return symbol.address * 2 + (symbol.is_ifunc ? 0 : 1); };
    std::ranges::sort(symbols_, {}, place);
    Symbol* kept = symbols_.data();
    const Symbol* const end = kept + symbols_.size();
    for (Symbol* first = kept; first != end;) {
        Symbol* last = first + 1;
        while (last != end && place(*last) == place(*first)) ++last;
        for (const Symbol& symbol : std::span(first, tidy_aliases(first, last))) *kept++ = symbol;
        first = last;
    }
    symbols_.resize(kept - symbols_.data());
    std::ranges::sort(cold_parts_, {}, owner_of);
}

Range Object::cold_part_of(std::span<const Symbol> names) const {
    for (const Symbol& symbol : names) {
        const auto parts = with_key(cold_parts_, symbol.name(), owner_of);
        // A cold part is always local. Its function is in the same source, unless that is not local.
        const auto has_other_owner = [&](const Symbol& part) {
            return parts.size() > 1 && std::ranges::any_of(symbols_, [&](const Symbol& other) {
                       return other.source == part.source && other.name() == symbol.name();
                   });
        };
        auto part = std::ranges::find(parts, symbol.source, &Symbol::source);
        if (part == parts.end()) part = std::ranges::find_if_not(parts, has_other_owner);
        if (part != parts.end()) return {part->address, part->size};
    }
    return {};
}

}  // namespace perfregion::binary
