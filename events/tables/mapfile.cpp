#include "events/tables/mapfile.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <memory>

#include "common/base/strings.hpp"

namespace perfregion::tables {
namespace {

// The last is intel/perfmon's alone.
enum Column { kPattern = 0, kPath = 2, kKind = 3, kRole = 6 };

std::vector<std::string_view> cells_of(std::string_view line) {
    std::vector<std::string_view> cells;
    while (!line.empty()) {
        std::string_view cell = trimmed(take_field(line, ','));
        if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
            cell = cell.substr(1, cell.size() - 2);
        cells.push_back(cell);
    }
    return cells;
}

std::string unit_of_role(std::string_view role) {
    if (role == "LowPower_Atom") return "cpu_lowpower";
    std::string unit = "cpu_";
    std::ranges::transform(role, std::back_inserter(unit), lower_case);
    return unit;
}

// The first `count` parts of an id. The patterns have no zeros in front of a number.
std::string first_parts(std::string_view id, int count) {
    std::string parts(take_field(id, '-'));
    while (--count != 0 && !id.empty()) {
        std::string_view number = take_field(id, '-');
        while (number.size() > 1 && number.front() == '0') number.remove_prefix(1);
        parts.append("-").append(number);
    }
    return parts;
}

// A core's revisions have the same events.
bool matches_midr(std::string_view pattern, const Core& core) {
    const auto midr = parse_unsigned(after_chars(pattern, 2), 16);
    if (!midr) return false;
    const std::string id = fmt::format("Arm-{}-{:x}", *midr >> 24 & 0xff, *midr >> 4 & 0xfff);
    return equal_ignoring_case(id, first_parts(core.cpu, 3));
}

}  // namespace

Mapfile::Mapfile(const fs::path& folder) : path_(folder / kMapfile) {
    const std::string text = read_text(path_);
    std::string_view rest = text;
    for (size_t number = 1; !rest.empty(); ++number) {
        const std::vector<std::string_view> cells = cells_of(trimmed(take_field(rest, '\n')));
        if (cells.empty() || cells[kPattern].empty() || cells[kPattern].starts_with('#')) continue;
        if (cells.size() <= kKind || cells[kPath].empty())
            throw damage_in(path_, fmt::format("line {} is not CPU,VERSION,FOLDER,TYPE", number));
        const std::string_view kind = cells[kKind];
        if (kind != "core" && kind != "hybridcore" && kind != "uncore") continue;
        Source source{fs::weakly_canonical(folder / fs::path(cells[kPath]).relative_path()), {}};
        if (kind == "uncore") source.unit = kind;
        if (kind == "hybridcore") source.unit = unit_of_role(cells.size() > kRole ? cells[kRole] : "");
        rows_.push_back({number, std::string(cells[kPattern]), std::move(source)});
    }
    if (rows_.empty()) throw damage_in(path_, "no line is CPU,VERSION,FOLDER,core");
}

std::vector<Source> Mapfile::all() const {
    std::vector<Source> sources;
    std::ranges::transform(rows_, std::back_inserter(sources), &Row::source);
    return sources;
}

// The first pattern that matches counts, and may have several rows.
std::vector<Source> Mapfile::sources_of(const Core& core) const {
    const auto first = std::ranges::find_if(rows_, [&](const Row& row) { return matches(row, core); });
    std::vector<Source> sources;
    for (auto row = first; row != rows_.end(); ++row) {
        if (row->pattern == first->pattern) sources.push_back(row->source);
    }
    return sources;
}

bool Mapfile::matches(const Row& row, const Core& core) const {
    if (row.pattern.starts_with("0x")) return matches_midr(row.pattern, core);
    regex_t regex;
    if (regcomp(&regex, fmt::format("^({})$", row.pattern).c_str(), REG_EXTENDED | REG_ICASE) != 0)
        throw damage_in(path_, fmt::format("the CPU in line {} is not a regular expression", row.line));
    const std::unique_ptr<regex_t, void (*)(regex_t*)> freeing(&regex, regfree);
    const auto matches_parts = [&](int count) {
        return regexec(&regex, first_parts(core.cpu, count).c_str(), 0, nullptr, 0) == 0;
    };
    return matches_parts(3) || matches_parts(4);  // without the stepping, or with it
}

}  // namespace perfregion::tables
