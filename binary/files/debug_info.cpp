#include "binary/files/debug_info.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <unistd.h>

#include "binary/files/debug_files.hpp"
#include "binary/files/unpack.hpp"
#include "binary/files/with_key.hpp"
#include "binary/names/quoted.hpp"

namespace perfregion::binary {

bool has_dwarf(const ElfFile& file) {
    return file.has_section(".debug_info") || file.has_section(".zdebug_info");
}

DebugInfo::DebugInfo(const ElfFile& file) {
    if (!has_dwarf(file)) return;
    path_ = file.real_path();
    unpacked_ = with_zstd_unpacked(file);
    dwarf_.reset(dwarf_begin_elf((unpacked_ ? *unpacked_ : file).handle(), DWARF_C_READ, nullptr));
    if (dwarf_) find_shared_part();
    Dwarf_Die die;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
        if (die.addr == nullptr) continue;
        for_each_range(die, [&](uint64_t start, uint64_t end) {
            // The linker leaves the code that it dropped at 0.
            if (start != 0 && start < end) spans_.push_back({start, end, units_.size()});
        });
        units_.push_back(die);
    }
    if (units_.empty()) {
        const bool is_packed = (file.section_named(".debug_info").header.sh_flags & SHF_COMPRESSED) != 0;
        problem_ = is_packed ? "its debug information is damaged, or compressed in an unknown way"
                             : "its debug information is damaged";
        dwarf_.reset();
    }
    // Of the units that share an inline function, the first is the one whose copy was kept.
    std::ranges::sort(spans_, {}, [](const Span& span) { return std::pair(span.start, ~span.unit); });
}

void DebugInfo::find_shared_part() {
    const char* name = nullptr;
    const void* id = nullptr;
    const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf_.get(), &name, &id);
    if (size <= 0 || dwarf_getalt(dwarf_.get()) != nullptr) return;
    shared_file_ = find_by_build_id({static_cast<const uint8_t*>(id), static_cast<size_t>(size)});
    if (shared_file_) shared_dwarf_.reset(dwarf_begin_elf(shared_file_->handle(), DWARF_C_READ, nullptr));
    if (shared_dwarf_) {
        dwarf_setalt(dwarf_.get(), shared_dwarf_.get());
    } else {
        problem_ =
            fmt::format("a part of its debug information is in {}, which cannot be read", in_message(name));
    }
}

Unit DebugInfo::unit_of(Dwarf_Die die) const {
    uint8_t type = 0;
    Dwarf_Die split{};
    dwarf_cu_info(die.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    if (type != DW_UT_skeleton) return {die, die};
    if (split.addr != nullptr) return {die, split};

    const std::string package = path_ + ".dwp";
    const char* name =
        text_of(die, dwarf_hasattr(&die, DW_AT_dwo_name) != 0 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
    problem_ =
        access(package.c_str(), F_OK) == 0
            ? fmt::format(
                  "its split debug information is in {}, which must be of this build and needs elfutils "
                  "0.191 "
                  "or later; keep the .dwo files",
                  in_message(file_name_of(package)))
            : fmt::format("its split debug information, {}, is missing, unreadable or of another build",
                          in_message(name != nullptr ? name : ".dwo"));
    return {die, die};
}

const DebugInfo::Span* DebugInfo::span_at(uint64_t address) const {
    // Spans seldom overlap, so the first try nearly always settles it.
    for (auto span = std::ranges::upper_bound(spans_, address, {}, &Span::start); span != spans_.begin();) {
        --span;
        if (address < span->end) return &*span;
    }
    return nullptr;
}

std::optional<Unit> DebugInfo::unit_at(uint64_t address) const {
    const Span* span = span_at(address);
    if (span == nullptr) return std::nullopt;
    return unit_of(units_[span->unit]);
}

void DebugInfo::add_definitions(Dwarf_Die& parent, std::vector<Definition>& definitions, int depth) {
    for_each_child(parent, [&](Dwarf_Die& child) {
        if (dwarf_tag(&child) == DW_TAG_subprogram) {
            if (const auto entry = entry_of(child)) definitions.push_back({*entry, child});
        }
        if (depth < kDeepestDie) add_definitions(child, definitions, depth + 1);
    });
}

std::optional<Dwarf_Die> DebugInfo::scope_of(Dwarf_Die function) const {
    for (const int link : {DW_AT_abstract_origin, DW_AT_specification}) {
        if (Dwarf_Attribute attribute; dwarf_attr(&function, link, &attribute) != nullptr)
            dwarf_formref_die(&attribute, &function);
    }
    const auto [known, is_new] = scopes_.try_emplace(function.addr);
    Dwarf_Die* scopes = nullptr;
    if (is_new && dwarf_getscopes_die(&function, &scopes) > 1) known->second = scopes[1];
    std::free(scopes);
    return known->second;
}

std::vector<Dwarf_Die> DebugInfo::definitions_at(uint64_t address) const {
    const Span* span = span_at(address);
    if (span == nullptr) return {};
    const auto [known, is_new] = definitions_.try_emplace(span->unit);
    if (is_new) {
        Unit unit = unit_of(units_[span->unit]);
        add_definitions(unit.entries, known->second, 0);
        std::ranges::sort(known->second, {}, &Definition::address);
    }
    std::vector<Dwarf_Die> dies;
    for (const Definition& definition : with_key(known->second, address, &Definition::address))
        dies.push_back(definition.die);
    return dies;
}

}  // namespace perfregion::binary
