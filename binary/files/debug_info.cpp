#include "binary/files/debug_info.hpp"

#include "binary/files/with_key.hpp"

namespace perfregion::binary {

bool has_dwarf(const ElfFile& file) {
    return file.has_section(".debug_info") || file.has_section(".zdebug_info");
}

DebugInfo::DebugInfo(const ElfFile& file) {
    if (!has_dwarf(file)) return;
    dwarf_.reset(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
    if (!dwarf_) return;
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
    // Of the units that share an inline function, the first is the one whose copy was kept.
    std::ranges::sort(spans_, {}, [](const Span& span) { return std::pair(span.start, ~span.unit); });
}

Unit DebugInfo::unit_of(Dwarf_Die die) const { return {die, die}; }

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
