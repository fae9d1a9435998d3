#include "binary/source/code_map.hpp"

#include <filesystem>
#include <fstream>

#include "binary/source/lines.hpp"

namespace perfregion::binary {
namespace {

// The lines of a file that was edited since would not be those of the debug information.
std::optional<std::string> text_as_built(const std::string& path, const Object& object) {
    namespace fs = std::filesystem;
    constexpr uintmax_t kLargestFile = 64 << 20;
    std::error_code error;
    const uintmax_t size = fs::file_size(path, error);
    if (error || size > kLargestFile) return std::nullopt;
    if (fs::last_write_time(path, error) > fs::last_write_time(object.path(), error)) return std::nullopt;
    std::string text(size, '\0');
    std::ifstream stream(path, std::ios::binary);
    return stream.read(text.data(), static_cast<std::streamsize>(size)) ? std::optional(text) : std::nullopt;
}

}  // namespace

const SourceFile& CodeMapper::file_at(const std::string& path) {
    const auto [entry, is_new] = files_.try_emplace(path, SourceFile{path, std::nullopt});
    const std::optional<std::string> text = is_new ? text_as_built(path, object_) : std::nullopt;
    if (text) entry->second.statements = statements_of(path, *text);
    return entry->second;
}

Position CodeMapper::position_of(Unit& unit, const char* file, uint64_t line, uint64_t column) {
    if (file == nullptr) return {};
    const SourceFile*& known = by_name_[file];
    if (known == nullptr) known = &file_at(source_path(unit, file));
    return {known, static_cast<uint32_t>(line), static_cast<uint32_t>(column)};
}

void CodeMapper::add_scopes(Unit& unit, Dwarf_Die& parent, size_t scope, std::span<const uint64_t> addresses,
                            CodeMap& map, int depth) {
    if (depth == kDeepestDie) return;
    for_each_child(parent, [&](Dwarf_Die& child) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block) add_scopes(unit, child, scope, addresses, map, depth + 1);
        if (tag != DW_TAG_inlined_subroutine) return;
        const size_t inner = map.scopes.size();
        const char* name = text_of(child, DW_AT_name);
        const Position call = position_of(unit, call_file_of(unit, child), number_of(child, DW_AT_call_line),
                                          number_of(child, DW_AT_call_column));
        map.scopes.push_back({scope, call, name != nullptr ? name : ""});
        for_each_range(child, [&](uint64_t start, uint64_t end) {
            for (auto at = std::ranges::lower_bound(addresses, start); at != addresses.end() && *at < end;
                 ++at)
                map.spots[at - addresses.begin()].scope = inner;
        });
        add_scopes(unit, child, inner, addresses, map, depth + 1);
    });
}

CodeMap CodeMapper::map(const Function& function, std::span<const uint64_t> addresses) {
    CodeMap map;
    map.spots.resize(addresses.size());
    std::optional<Unit> unit = object_.debug_info().unit_at(function.address);
    if (!unit) return map;
    constexpr uint64_t kLongestInstruction = 15;
    uint64_t part_start = 0;
    for (size_t i = 0; i < addresses.size(); ++i) {
        if (i == 0 || addresses[i] - addresses[i - 1] > kLongestInstruction) part_start = addresses[i];
        Dwarf_Line* row = dwarf_getsrc_die(&unit->lines, addresses[i]);
        Dwarf_Addr row_start = 0;
        int line = 0;
        int column = 0;
        // A cold part may begin with no row, under the last one of another function.
        if (row == nullptr || dwarf_lineaddr(row, &row_start) != 0 || row_start < part_start) continue;
        if (dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0) continue;
        map.spots[i].position = position_of(*unit, dwarf_linesrc(row, nullptr, nullptr),
                                            static_cast<unsigned>(line), static_cast<unsigned>(column));
    }
    std::vector<Dwarf_Die> definitions = object_.debug_info().definitions_at(function.address);
    if (!definitions.empty()) add_scopes(*unit, definitions[0], 0, addresses, map, 0);
    return map;
}

}  // namespace perfregion::binary
