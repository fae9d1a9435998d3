#include "binary/source/lines.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "binary/names/demangle.hpp"

namespace perfregion::binary {
namespace {

SourceLine place_in(Unit& unit, const char* file, uint64_t line) {
    if (file == nullptr) return {};
    return {source_path(unit, file), static_cast<uint32_t>(line)};
}

SourceLine place_of(Unit& unit, Dwarf_Line* row) {
    int line = 0;
    dwarf_lineno(row, &line);
    return place_in(unit, dwarf_linesrc(row, nullptr, nullptr), static_cast<unsigned>(line));
}

SourceLine call_place_of(Unit& unit, Dwarf_Die& inlined) {
    return place_in(unit, call_file_of(unit, inlined), number_of(inlined, DW_AT_call_line));
}

uint64_t address_of(Dwarf_Line* row) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(row, &address);
    return address;
}

// The index of the first row that is at `address` or after it. libdw sorts them.
size_t first_row_from(Dwarf_Lines* rows, size_t count, uint64_t address) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (address_of(dwarf_onesrcline(rows, middle)) < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

std::string function_name_of(const DebugInfo& debug_info, Dwarf_Die& function) {
    if (const char* symbol = text_of(function, DW_AT_linkage_name)) {
        const Demangled names(symbol);
        if (names.mangling != Mangling::none) return names.full;
    }
    const char* name = text_of(function, DW_AT_name);
    if (name == nullptr) return "";
    // Those of all lambdas and local classes would have one name.
    std::optional<Dwarf_Die> scope =
        std::string_view(name) == "operator()" ? debug_info.scope_of(function) : std::nullopt;
    if (!scope) return name;
    if (const char* type = text_of(*scope, DW_AT_name); type != nullptr && *type != '<')
        return fmt::format("{}::{}", type, name);
    const char* file = dwarf_decl_file(&*scope);
    int line = 0;
    if (file == nullptr || dwarf_decl_line(&*scope, &line) != 0) return name;
    return fmt::format("lambda at {}:{}", std::filesystem::path(file).filename().string(), line);
}

// Adds the functions under `scope` that hold the address, innermost first. A function's entry may lie in a
// namespace, a class or another function that does not hold it.
bool find_functions(Dwarf_Die& scope, uint64_t address, std::vector<Dwarf_Die>& functions, int depth) {
    Dwarf_Die child;
    if (depth == kDeepestDie || dwarf_child(&scope, &child) != 0) return false;
    do {
        const int tag = dwarf_tag(&child);
        const bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                           dwarf_haspc(&child, address) == 1;
        const bool found = find_functions(child, address, functions, depth + 1);
        if (holds) functions.push_back(child);
        if (holds || found) return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

// The same from an entry that holds the address, which is far quicker than a search of its whole unit.
void find_functions_within(Dwarf_Die scope, uint64_t address, std::vector<Dwarf_Die>& functions) {
    for (int depth = 0; depth < kDeepestDie; ++depth) {
        const int tag = dwarf_tag(&scope);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            functions.insert(functions.begin(), scope);
        Dwarf_Die child;
        if (dwarf_child(&scope, &child) != 0) return;
        while (dwarf_haspc(&child, address) != 1 || dwarf_tag(&child) == DW_TAG_label) {
            if (dwarf_siblingof(&child, &child) != 0) return;
        }
        scope = child;
    }
}

std::vector<Dwarf_Die> functions_at(const Object& object, Unit& unit, uint64_t address) {
    std::vector<Dwarf_Die> functions;
    if (const auto function = object.function_at(address)) {
        for (Dwarf_Die& definition : object.debug_info().definitions_at(function->address)) {
            if (functions.empty() && dwarf_haspc(&definition, address) == 1)
                find_functions_within(definition, address, functions);
        }
    }
    if (functions.empty()) find_functions(unit.entries, address, functions, 0);
    return functions;
}

std::vector<SourceFrame> frames_in(const Object& object, Unit& unit, uint64_t address) {
    std::vector<SourceFrame> frames(1);
    if (Dwarf_Line* row = dwarf_getsrc_die(&unit.lines, address)) frames.back().place = place_of(unit, row);
    for (Dwarf_Die& function : functions_at(object, unit, address)) {
        frames.back().function = function_name_of(object.debug_info(), function);
        if (dwarf_tag(&function) != DW_TAG_inlined_subroutine) break;
        frames.back().is_inlined = true;
        frames.emplace_back().place = call_place_of(unit, function);
    }
    return frames;
}

}  // namespace

std::string source_path(Unit& unit, const char* file) {
    const char* folder = text_of(unit.lines, DW_AT_comp_dir);
    return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

const char* call_file_of(Unit& unit, Dwarf_Die& inlined) {
    Dwarf_Files* files = nullptr;
    if (dwarf_hasattr(&inlined, DW_AT_call_file) == 0 || dwarf_getsrcfiles(&unit.lines, &files, nullptr) != 0)
        return nullptr;
    return dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr);
}

std::vector<SourceFrame> frames_at(const Object& object, uint64_t address) {
    auto unit = object.debug_info().unit_at(address);
    std::vector<SourceFrame> frames = unit ? frames_in(object, *unit, address) : std::vector<SourceFrame>(1);

    const Symbol* symbol = object.symbol_around(address);
    if (symbol == nullptr) return frames;
    // DWARF has no qualified name for a C++ function that is local to its file.
    std::string& outermost = frames.back().function;
    if (outermost.empty() || (symbol->name().starts_with("_Z") && outermost.find('(') == std::string::npos))
        outermost = Demangled(symbol->name()).full;
    return frames;
}

// The first statement at the address. A row before it is left over from the function before, and later ones
// are of the body, or of what is inlined into it.
std::optional<SourceLine> opening_line(const Object& object, uint64_t address) {
    auto unit = object.debug_info().unit_at(address);
    Dwarf_Lines* rows = nullptr;
    size_t count = 0;
    if (!unit || dwarf_getsrclines(&unit->lines, &rows, &count) != 0) return std::nullopt;
    for (size_t i = first_row_from(rows, count, address); i < count; ++i) {
        Dwarf_Line* row = dwarf_onesrcline(rows, i);
        if (address_of(row) != address) break;
        bool is_end = false;
        bool is_statement = false;
        dwarf_lineendsequence(row, &is_end);
        dwarf_linebeginstatement(row, &is_statement);
        const SourceLine place = place_of(*unit, row);
        if (is_statement && !is_end && place.line != 0) return place;
    }
    return std::nullopt;
}

}  // namespace perfregion::binary
