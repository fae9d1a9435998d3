#include "common/symbols/object.hpp"

#include <algorithm>

#include "common/base/strings.hpp"
#include "common/symbols/elf_file.hpp"

namespace perfregion::symbols {

Object::Object(const char* path, const char* name)
    : path_(name != nullptr ? name : path), elf_(open_elf(path, problem_)) {
    if (elf_ == nullptr) return;
    image_ = image_of(elf_);
    if (!section_of_type(elf_, SHT_SYMTAB) || !has_section(".debug_info")) {
        debug_elf_ = open_debug_file(elf_, path);
    }
    read_segments();
    read_symbols();
    if (symbols_.overflowed() || cold_parts_.overflowed() || executable_.overflowed()) {
        problem_.append("no memory for the symbols of ", in_quotes(path_.view()));
        symbols_.shrink_to(0);
    }
}

Object::~Object() {
    if (elf_ == nullptr) return;
    if (cfi_.value_or(nullptr) != nullptr) libdw()->dwarf_cfi_end(*cfi_);
    if (dwarf_.value_or(nullptr) != nullptr) libdw()->dwarf_end(*dwarf_);
    libelf()->elf_end(debug_elf_);
    libelf()->elf_end(elf_);
}

std::string_view Object::file_name() const { return after_chars(path(), path().rfind('/') + 1); }
std::span<const uint8_t> Object::build_id() const { return build_id_of(elf_); }
bool Object::has_section(std::string_view name) const { return static_cast<bool>(section_named(elf_, name)); }

void Object::read_segments() {
    for (Section section = first_section(elf_); section; section = section.next()) {
        if ((section.header->sh_flags & SHF_EXECINSTR) == 0) continue;
        executable_.add({section.header->sh_addr, section.header->sh_size});
    }
    const bool has_sections = !executable_.empty();

    size_t count = 0;
    const Elf64_Phdr* headers = libelf()->elf64_getphdr(elf_);
    if (headers == nullptr || libelf()->elf_getphdrnum(elf_, &count) != 0) return;
    for (const Elf64_Phdr& header : std::span(headers, count)) {
        if (header.p_offset > image_.size()) continue;
        const Range range{header.p_vaddr, std::min(header.p_filesz, image_.size() - header.p_offset)};
        if (header.p_type == PT_GNU_EH_FRAME) unwind_index_ = range;
        if (header.p_type != PT_LOAD) continue;
        segments_.add({range, header.p_offset});
        if (!has_sections && (header.p_flags & PF_X) != 0) executable_.add(range);
    }
}

std::span<const uint8_t> Object::bytes(uint64_t address, uint64_t size) const {
    for (const auto& [range, offset] : segments_) {
        if (!range.contains(address)) continue;
        return image_.subspan(offset + (address - range.address), std::min(size, range.end() - address));
    }
    return {};
}

Function Object::function_of(const Symbol& symbol) const {
    const auto is_alias = [&](const Symbol& other) {
        return other.address == symbol.address && other.is_ifunc == symbol.is_ifunc;
    };
    const Symbol* first = &symbol;
    const Symbol* last = &symbol + 1;
    while (first != symbols_.begin() && is_alias(first[-1])) --first;
    while (last != symbols_.end() && is_alias(*last)) ++last;

    Function function{symbol.address, 0, cold_part_of({first, last}), symbol.is_ifunc, {first, last}};
    for (const Symbol& alias : function.symbols) function.size = std::max(function.size, alias.size);
    if (function.size == 0) {
        if (const auto range = unwind_range_at(symbol.address)) function.size = range->end() - symbol.address;
    }
    return function;
}

std::optional<Function> Object::function_at(uint64_t address) const {
    const Symbol* after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    if (after != symbols_.begin()) {
        const Function function = function_of(after[-1]);
        if (address == function.address || address - function.address < function.size) return function;
    }
    const auto range = unwind_range_at(address);
    if (!range) return std::nullopt;
    return Function{range->address, range->size, {}, false, {}};
}

}  // namespace perfregion::symbols
