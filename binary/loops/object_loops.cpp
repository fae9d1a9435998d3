#include "binary/loops/object_loops.hpp"

#include <fmt/format.h>

#include "binary/code/native.hpp"
#include "binary/loops/work.hpp"
#include "binary/names/demangle.hpp"
#include "binary/names/suffixes.hpp"
#include "binary/search/addresses.hpp"
#include "binary/search/name_list.hpp"
#include "binary/source/lines.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

using Row = ObjectLoops::Row;

void add_rows(Unit& unit, const LoopPattern& pattern, std::map<std::string, std::vector<Row>>& by_path) {
    Dwarf_Files* files = nullptr;
    size_t count = 0;
    if (dwarf_getsrcfiles(&unit.lines, &files, &count) != 0) return;
    std::map<const char*, std::string> wanted;
    for (size_t i = 0; i < count; ++i) {
        const char* name = dwarf_filesrc(files, i, nullptr, nullptr);
        if (name == nullptr || file_name_of(name) != file_name_of(pattern.file())) continue;
        if (std::string path = source_path(unit, name); pattern.names_file(path))
            wanted.emplace(name, std::move(path));
    }
    Dwarf_Lines* rows = nullptr;
    if (wanted.empty() || dwarf_getsrclines(&unit.lines, &rows, &count) != 0) return;
    for (size_t i = 0; i < count; ++i) {
        Dwarf_Line* row = dwarf_onesrcline(rows, i);
        const auto file = wanted.find(dwarf_linesrc(row, nullptr, nullptr));
        int line = 0;
        Dwarf_Addr address = 0;
        bool is_end = false;
        if (file == wanted.end() || dwarf_lineno(row, &line) != 0 || dwarf_lineaddr(row, &address) != 0)
            continue;
        dwarf_lineendsequence(row, &is_end);
        if (line > 0 && !is_end) by_path[file->second].push_back({static_cast<uint32_t>(line), address});
    }
}

std::map<uint64_t, Function> functions_with(const Object& object, std::span<const Row> rows, Lines lines) {
    std::map<uint64_t, Function> functions;
    for (const Row& row : rows) {
        const auto function = lines.has(row.line) ? object.function_owning(row.address) : std::nullopt;
        if (function) functions.emplace(function->address, *function);
    }
    return functions;
}

}  // namespace

const char* obstacle_to_loops(const Object& object) {
    if (object.file().header().e_machine != EM_X86_64) return "loops can be probed only on x86-64";
    return native::decoder_problem();
}

std::string loop_pattern(const Object& object, const LoopCopy& copy) {
    const LoopName& name = copy.loop().name;
    return name.line != 0 ? fmt::format("{}:{}", file_name_of(name.file->path), name.line)
                          : name_of_address(object, copy.address());
}

std::string function_pattern(const Object& object, const Function& function) {
    if (function.symbols.empty()) return name_of_address(object, function.address);
    return Demangled(split_suffix(function.symbols[0].name()).text).name;
}

bool is_searched_for(const LoopPattern& pattern, const Object& object) {
    if (!pattern.admits(object.path())) return false;
    if (pattern.has_library() || object.is_program()) return true;
    // The system's debug files are large and compressed, and seldom where the user's loop is.
    const bool is_systems = object.path().starts_with("/lib") || object.path().starts_with("/usr/lib");
    return !pattern.address() && (!is_systems || has_dwarf(object.file()));
}

const FunctionLoops& ObjectLoops::of(const Function& function) {
    if (const auto known = functions_.find(function.address); known != functions_.end()) return known->second;
    if (!graphs_) graphs_.emplace(object_);
    FlowGraph graph = graphs_->graph_of(function);
    std::vector<uint64_t> addresses;
    for (const Node& node : graph.nodes) addresses.push_back(node.address);
    CodeMap map = mapper_.map(function, addresses);
    return functions_[function.address] = find_loops(std::move(graph), std::move(map));
}

std::optional<LoopCopy> ObjectLoops::at(uint64_t address) {
    const std::optional<Function> function = object_.function_owning(address);
    if (!function) return std::nullopt;
    const FunctionLoops& found = of(*function);
    const std::optional<NodeId> id = found.graph.node_holding(address);
    for (size_t i = found.loops.size(); id && i-- > 0;) {
        if (found.loops[i].nodes.has(*id)) return LoopCopy{*function, &found, i};
    }
    return std::nullopt;
}

const std::map<std::string, std::vector<Row>>& ObjectLoops::rows_for(const LoopPattern& pattern) {
    const auto [entry, is_new] = rows_.try_emplace(pattern.file());
    auto& by_path = entry->second;
    if (is_new) object_.debug_info().for_each_unit([&](Unit& unit) { add_rows(unit, pattern, by_path); });
    return by_path;
}

void ObjectLoops::match_in_file(const SourceFile& file, uint32_t line, std::span<const Row> rows,
                                LoopMatch& match) {
    const LoopStatement* statement = statement_meant(file, line);
    const Lines lines = statement != nullptr ? statement->lines : Lines{line, line};
    const std::map<uint64_t, Function> functions = functions_with(object_, rows, lines);
    const auto collect = [&](auto is_meant) {
        for (const auto& [address, function] : functions) {
            const FunctionLoops& found = of(function);
            for (size_t i = 0; i < found.loops.size(); ++i) {
                const LoopName& name = found.loops[i].name;
                if (name.file == &file && is_meant(name)) match.copies.push_back({function, &found, i});
            }
        }
        return !match.copies.empty();
    };
    const bool has_matched =
        collect([&](const LoopName& name) { return name.line == line; }) ||
        collect([&](const LoopName& name) {
            return statement != nullptr ? name.line == lines.first : name.deciding_lines.contains(line);
        });
    if (!has_matched) return;
    LoopWork work;
    for (const LoopCopy& copy : match.copies) {
        work.add(*copy.among, copy.loop());
        if (match.doubt.empty()) match.doubt = copy.loop().doubt;
    }
    NameList hosts;
    for (const auto& [address, function] : functions_with(object_, rows, work.lines())) {
        if (work.is_done_outside_loops(of(function))) hosts.add(function_pattern(object_, function));
    }
    if (match.doubt.empty() && !hosts.empty())
        match.doubt =
            fmt::format("it was unrolled or optimised away in {}, whose runs would be missing", hosts.text());
}

LoopMatch ObjectLoops::match(const LoopPattern& pattern) {
    LoopMatch match;
    if (!is_searched_for(pattern, object_) || obstacle_to_loops(object_) != nullptr) return match;
    if (const std::optional<uint64_t> address = pattern.address()) {
        if (const auto copy = at(*address)) match.copies.push_back(*copy);
        return match;
    }
    const auto& by_path = rows_for(pattern);
    for (const auto& [path, rows] : by_path) match.files.push_back(path);
    if (by_path.size() == 1)
        match_in_file(source(match.files[0]), pattern.line(), by_path.begin()->second, match);
    return match;
}

}  // namespace perfregion::binary
