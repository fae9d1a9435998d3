#include "binary/files/object.hpp"

#include <algorithm>

#include "binary/code/native.hpp"
#include "binary/files/debug_files.hpp"
#include "binary/names/quoted.hpp"

namespace perfregion::binary {

Object::Object(const std::string& path, const std::string& name)
    : path_(name.empty() ? path : name), file_(path, path_) {
    if (!file_.is_64_bit()) require_native();
    dynamic_ = file_.dynamic();
    if (!file_.section_of_type(SHT_SYMTAB) || !has_dwarf(file_)) debug_file_ = find_debug_file(file_, path_);
    read_segments();
    read_symbols();
}

void Object::require_native() const {
    if (!file_.is_64_bit() || file_.header().e_machine != native::kMachine)
        throw Unreadable(in_message(path_) + " is not a 64-bit ELF file for this architecture", true);
}

bool Object::is_loader() const {
    const std::string_view name = dynamic_.soname().empty() ? file_name() : dynamic_.soname();
    return name.starts_with("ld-linux") || name.starts_with("ld-2.") || name.starts_with("ld.so");
}

std::string_view Object::file_name() const { return file_name_of(path_); }

bool Object::is_executable(uint64_t address) const {
    return std::ranges::any_of(executable_, [&](Range range) { return range.contains(address); });
}

const FarJumps& Object::far_jumps() const {
    if (!far_jumps_) far_jumps_.emplace(*this);
    return *far_jumps_;
}

const DebugInfo& Object::debug_info() const {
    if (!debug_info_) debug_info_.emplace(debug_file_ && !has_dwarf(file_) ? *debug_file_ : file_);
    return *debug_info_;
}

void Object::read_segments() {
    for (const Section& section : file_.sections()) {
        if ((section.header.sh_flags & SHF_EXECINSTR) != 0)
            executable_.push_back({section.header.sh_addr, section.header.sh_size});
    }
    const bool has_sections = !executable_.empty();
    for (const GElf_Phdr& segment : file_.segments()) {
        const Range range{segment.p_vaddr, bytes(segment.p_vaddr, segment.p_filesz).size()};
        if (segment.p_type == PT_GNU_EH_FRAME) unwind_index_ = range;
        if (segment.p_type == PT_LOAD && !has_sections && (segment.p_flags & PF_X) != 0)
            executable_.push_back(range);
    }
}

Function Object::function_of(const Symbol& symbol) const {
    const auto is_alias = [&](const Symbol& other) {
        return other.address == symbol.address && other.is_ifunc == symbol.is_ifunc;
    };
    const Symbol* first = &symbol;
    const Symbol* last = &symbol + 1;
    while (first != symbols_.data() && is_alias(first[-1])) --first;
    while (last != symbols_.data() + symbols_.size() && is_alias(*last)) ++last;

    Function function{symbol.address, 0, cold_part_of({first, last}), symbol.is_ifunc, {first, last}};
    for (const Symbol& alias : function.symbols) function.size = std::max(function.size, alias.size);
    if (function.size == 0) {
        if (const auto range = unwind_range_at(symbol.address)) function.size = range->end() - symbol.address;
    }
    return function;
}

std::optional<Function> Object::function_at(uint64_t address) const {
    const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    if (after != symbols_.begin()) {
        const Function function = function_of(after[-1]);
        if (address == function.address || address - function.address < function.size) return function;
    }
    const auto range = unwind_range_at(address);
    if (!range) return std::nullopt;
    return Function{range->address, range->size, {}, false, {}};
}

std::optional<Function> Object::function_owning(uint64_t address) const {
    const std::optional<Function> function = function_at(address);
    const Symbol* part = function && !function->symbols.empty() ? nullptr : symbol_around(address);
    if (part == nullptr) return function;
    for (const Symbol& symbol : symbols_) {
        if (part->name().starts_with(symbol.name()) && function_of(symbol).cold.contains(address))
            return function_of(symbol);
    }
    return function;
}

const Symbol* Object::symbol_around(uint64_t address) const {
    if (const auto function = function_at(address); function && !function->symbols.empty())
        return function->symbols.data();
    const auto part = std::ranges::find_if(cold_parts_, [&](const Symbol& cold) {
        return Range{cold.address, cold.size}.contains(address);
    });
    return part != cold_parts_.end() ? &*part : nullptr;
}

}  // namespace perfregion::binary
