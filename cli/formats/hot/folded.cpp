// Folded stacks, which flame graphs are drawn from: a region's path, a function, and its count.
#include <fmt/format.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/hot/hot_sheet.hpp"
#include "cli/formats/text.hpp"

namespace perfregion {
namespace {

std::string frame_of(std::string_view name) {
    std::string frame;
    for (const char byte : as_printable(name))
        frame += byte == ';' ? std::string_view("\\x3B") : std::string_view(&byte, 1);
    return frame.empty() ? "\"\"" : frame;
}

void write_stacks(const std::string& path, const HotByEvent& all, std::string_view event, Output& out) {
    const Hot* hot = find_hot(all, event);
    if (hot == nullptr) return;
    for (const auto& [site, count] : functions_of(*hot))
        out << fmt::format("{}{} {}\n", path, frame_of(site.function), count);
}

}  // namespace

void write_folded(const Report& report, Output& out) {
    const std::string_view event = leading_hot(report).event;
    std::vector<std::string> paths;  // of the region and of its ancestors
    for (const size_t index : report.order) {
        const Report::Region& region = report.regions[index];
        paths.resize(region.depth);
        paths.push_back((paths.empty() ? "" : paths.back()) + frame_of(region.name) + ";");
        if (region.figures.entered()) write_stacks(paths.back(), region.hot, event, out);
    }
    write_stacks("", hot_outside_regions(report), event, out);
}

}  // namespace perfregion
