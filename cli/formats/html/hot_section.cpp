#include "cli/formats/html/hot_section.hpp"

#include <set>

#include "cli/formats/hot/hot_sheet.hpp"
#include "cli/formats/html/assets.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/formats/json_writer.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/source_text.hpp"
#include "common/base/strings.hpp"

namespace perfregion::html {
namespace {

// These bound the page's size, whatever the run's.
constexpr size_t kMostSubjects = 100;
constexpr size_t kMostFunctions = 20;
constexpr size_t kMostLines = 60;
constexpr uint32_t kLinesAround = 3;

using SitesByFile = std::map<std::string_view, std::set<Site>>;

Json json_subject(const Report& report, const std::string& title, const HotByEvent& all, SitesByFile& shown) {
    Json events = Json::array();
    for (const Hot& whole : report.hot) {
        const Hot& hot = part_of(whole, all);
        RankedSites functions = functions_of(hot);
        RankedSites lines = lines_of(hot);
        functions.resize(std::min(functions.size(), kMostFunctions));
        lines.resize(std::min(lines.size(), kMostLines));
        for (const auto& [site, count] : lines) shown[site.file].insert(site);
        events.push_back({{"amount", as_printable(amount_of(hot))},
                          {"total", hot.total()},
                          {"functions", json_list(functions,
                                                  [](const auto& entry) {
                                                      return Json{
                                                          as_printable(entry.first.function),
                                                          as_printable(file_name_of(entry.first.module)),
                                                          entry.second};
                                                  })},
                          {"lines", json_list(lines, [](const auto& entry) {
                               return Json{as_printable(entry.first.function), as_printable(entry.first.file),
                                           entry.first.line, entry.second};
                           })}});
    }
    return {{"title", as_printable(title)}, {"events", events}};
}

// By line. The lines around come from the file, unless it differs from what the run saw.
Json json_source(std::string_view file, const std::set<Site>& sites) {
    const std::vector<std::string> lines = source_lines(std::string(file));
    const bool is_same = std::ranges::all_of(sites, [&](const Site& site) {
        return site.line <= lines.size() && trimmed(lines[site.line - 1]) == site.source;
    });
    std::map<std::string, std::string> texts;
    for (const Site& site : sites) {
        texts[std::to_string(site.line)] = as_visible(site.source);
        if (!is_same) continue;
        const size_t last = std::min<size_t>(site.line + kLinesAround, lines.size());
        for (size_t line = site.line - std::min(site.line - 1, kLinesAround); line <= last; ++line)
            texts[std::to_string(line)] = as_visible(lines[line - 1]);
    }
    return texts;
}

}  // namespace

void write_hot_section(const Report& report, Output& out) {
    const Hot& lead = leading_hot(report);
    std::vector<std::pair<uint64_t, size_t>> ranked;
    for (const size_t index : report.order) {
        const Hot* hot = find_hot(report.regions[index].hot, lead.event);
        if (hot != nullptr && report.regions[index].figures.entered())
            ranked.emplace_back(hot->total(), index);
    }
    std::ranges::sort(ranked, std::greater{});
    ranked.resize(std::min(ranked.size(), kMostSubjects));

    SitesByFile shown;
    Json subjects = Json::array();
    for (const auto& [total, index] : ranked) {
        subjects.push_back(json_subject(report, listed(path_of(report.regions, index), " › "),
                                        report.regions[index].hot, shown));
        subjects.back()["region"] = index;
    }
    subjects.push_back(json_subject(report, "the whole program", report.hot, shown));
    Json sources = Json::object();
    for (const auto& [file, sites] : shown) sources[as_printable(file)] = json_source(file, sites);
    const Json data{{"events", json_list(report.hot, [](const Hot& hot) { return as_printable(hot.event); })},
                    {"event", &lead - report.hot.data()},
                    {"subjects", subjects},
                    {"sources", sources}};

    begin_section(out, "Functions and lines");
    out << "<div id=\"hot\"></div>\n";
    for (const std::string& note : hot_notes(report)) paragraph(out, note, Tone::faint);
    end_section(out);
    write_data(out, "hot-data", data.dump());
    write_script(out, assets::hot_js);
}

}  // namespace perfregion::html
