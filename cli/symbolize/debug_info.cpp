#include "cli/symbolize/debug_info.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "common/symbols/names.hpp"

namespace perfregion {
namespace {

// Linking libdw and its compression libraries would slow the start of every run.
void* libdw_symbol(const char* name) {
    static void* const library = [] {
        unsetenv("DEBUGINFOD_URLS");  // or libdw would ask those servers for missing files
        return dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    }();
    void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
    if (symbol == nullptr) throw std::runtime_error("libdw.so.1 cannot be loaded: install libdw1");
    return symbol;
}

#define LIBDW(function) reinterpret_cast<decltype(&(function))>(libdw_symbol(#function))

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string demangled(std::string name) {
    name.resize(std::min(name.find('@'), name.size()));
    return std::string(symbols::Demangled(name).full.view());
}

std::string text_attribute(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    return text_or_empty(LIBDW(dwarf_formstring)(LIBDW(dwarf_attr_integrate)(&die, name, &attribute)));
}

std::optional<Dwarf_Word> number_attribute(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    if (LIBDW(dwarf_formudata)(LIBDW(dwarf_attr)(&die, name, &attribute), &number) != 0) return std::nullopt;
    return number;
}

std::string name_of(Dwarf_Die& function) {
    const std::string mangled = text_attribute(function, DW_AT_linkage_name);
    return symbols::looks_mangled(mangled) ? demangled(mangled) : text_attribute(function, DW_AT_name);
}

void set_place(Frame& frame, Dwarf_Die& unit, const char* file, uint64_t line) {
    if (file == nullptr) return;
    frame.file = (std::filesystem::path(text_attribute(unit, DW_AT_comp_dir)) / file).lexically_normal();
    if (line != 0) frame.line = static_cast<uint32_t>(line);
}

// Clang writes no table of the units' addresses, so each unit is asked.
Dwarf_Die* unit_at(Dwfl_Module* module, uint64_t address, Dwarf_Addr& bias) {
    const auto has_address = LIBDW(dwarf_haspc);
    const auto next_unit = LIBDW(dwfl_module_nextcu);
    Dwarf_Die* unit = LIBDW(dwfl_module_addrdie)(module, address, &bias);
    if (unit != nullptr && has_address(unit, address - bias) == 1) return unit;
    unit = next_unit(module, nullptr, &bias);
    while (unit != nullptr && has_address(unit, address - bias) != 1) unit = next_unit(module, unit, &bias);
    return unit;
}

// Adds the functions under `scope` that hold the address, innermost first. A function's entry may lie in a
// namespace, a class or another function that does not hold it.
bool find_functions(Dwarf_Die& scope, Dwarf_Addr address, std::vector<Dwarf_Die>& functions, int depth = 0) {
    constexpr int kMaxDepth = 512;
    static const auto first_child = LIBDW(dwarf_child);
    static const auto sibling = LIBDW(dwarf_siblingof);
    static const auto tag_of = LIBDW(dwarf_tag);
    static const auto has_address = LIBDW(dwarf_haspc);
    Dwarf_Die child;
    if (depth == kMaxDepth || first_child(&scope, &child) != 0) return false;
    do {
        const int tag = tag_of(&child);
        const bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                           has_address(&child, address) == 1;
        const bool found = find_functions(child, address, functions, depth + 1);
        if (holds) functions.push_back(child);
        if (holds || found) return true;
    } while (sibling(&child, &child) == 0);
    return false;
}

std::vector<Frame> source_frames(Dwarf_Die& unit, Dwarf_Addr address) {
    std::vector<Frame> frames(1);
    if (Dwarf_Line* row = LIBDW(dwarf_getsrc_die)(&unit, address)) {
        int line = 0;
        LIBDW(dwarf_lineno)(row, &line);
        set_place(frames.back(), unit, LIBDW(dwarf_linesrc)(row, nullptr, nullptr),
                  static_cast<unsigned>(line));
    }
    Dwarf_Files* files = nullptr;
    LIBDW(dwarf_getsrcfiles)(&unit, &files, nullptr);
    std::vector<Dwarf_Die> functions;
    find_functions(unit, address, functions);
    for (Dwarf_Die& function : functions) {
        frames.back().function = name_of(function);
        if (LIBDW(dwarf_tag)(&function) != DW_TAG_inlined_subroutine) break;
        frames.back().inlined = true;
        const auto file = number_attribute(function, DW_AT_call_file);
        set_place(frames.emplace_back(), unit,
                  file ? LIBDW(dwarf_filesrc)(files, *file, nullptr, nullptr) : nullptr,
                  number_attribute(function, DW_AT_call_line).value_or(0));
    }
    return frames;
}

Dwfl* begin_session() {
    static const Dwfl_Callbacks callbacks{nullptr, LIBDW(dwfl_standard_find_debuginfo),
                                          LIBDW(dwfl_offline_section_address), nullptr};
    return LIBDW(dwfl_begin)(&callbacks);
}

}  // namespace

DebugInfo::DebugInfo(const std::string& path) : session_(begin_session(), LIBDW(dwfl_end)) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored))
        throw std::runtime_error("the file is gone: report on the machine that has it");
    module_ = LIBDW(dwfl_report_elf)(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    if (module_ == nullptr)
        throw std::runtime_error("it cannot be read: " + text_or_empty(LIBDW(dwfl_errmsg)(-1)));
    LIBDW(dwfl_report_end)(session_.get(), nullptr, nullptr);
}

std::string DebugInfo::build_id() const {
    const unsigned char* bytes = nullptr;
    GElf_Addr address = 0;
    const int length = LIBDW(dwfl_module_build_id)(module_, &bytes, &address);
    return length > 0 ? std::string(bytes, bytes + length) : "";
}

std::vector<Frame> DebugInfo::frames_at(uint64_t address) const {
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = unit_at(module_, address, bias);
    std::vector<Frame> frames =
        unit != nullptr ? source_frames(*unit, address - bias) : std::vector<Frame>(1);

    GElf_Off within = 0;
    GElf_Sym symbol{};
    const std::string name = text_or_empty(
        LIBDW(dwfl_module_addrinfo)(module_, address, &within, &symbol, nullptr, nullptr, nullptr));
    // DWARF has no qualified name for a C++ function that is local to its file.
    std::string& outermost = frames.back().function;
    if (within < symbol.st_size &&
        (outermost.empty() || (name.starts_with("_Z") && outermost.find('(') == std::string::npos)))
        outermost = demangled(name);
    return frames;
}

}  // namespace perfregion
