// Callgrind's format, for KCachegrind and callgrind_annotate. A region is a function that calls the regions
// inside it and the functions that ran in it, once for each of its own calls.
#include <fmt/format.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/hot/hot_sheet.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

using Costs = std::vector<uint64_t>;  // by event

constexpr std::string_view kUnknown = "???";

void add_costs(Costs& sum, const Costs& more) {
    sum.resize(more.size());
    for (size_t event = 0; event < more.size(); ++event) add_to(sum[event], more[event]);
}

class CallgrindWriter {
public:
    CallgrindWriter(const Report& report, Output& out) : report_(report), out_(out) {}

    void write() {
        out_ << "# callgrind format\nversion: 1\ncreator: perfregion\ncmd: "
             << as_printable(listed(report_.run.command, " "));
        out_ << "\npositions: line\nevents:";
        for (const Hot& hot : report_.hot) {
            std::string name(hot.event);
            std::ranges::replace_if(
                name, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
            out_ << " " << name;
        }
        out_ << "\n";

        HotByEvent shown = hot_outside_regions(report_);
        std::vector<Costs> inclusive(report_.regions.size(), Costs(report_.hot.size()));
        std::vector<std::vector<size_t>> children(report_.regions.size());
        for (size_t i = report_.order.size(); i-- > 0;) {
            const size_t index = report_.order[i];
            const Report::Region& region = report_.regions[index];
            write_region(index, children[index], inclusive);
            if (region.figures.entered()) add(shown, region.hot);
            if (region.parent) children[*region.parent].push_back(index);
        }
        Costs total(report_.hot.size());
        for (const auto& [site, costs] : costs_in(shown, false)) {
            write_function("", site);
            write_costs(site.line, costs);
            add_costs(total, costs);
        }
        out_ << "totals:";
        for (const uint64_t cost : total) out_ << fmt::format(" {}", cost);
        out_ << "\n";
    }

private:
    // The format tells a function's files apart, and so does `by_function`.
    std::map<Site, Costs> costs_in(const HotByEvent& all, bool by_function) const {
        std::map<Site, Costs> costs;
        for (size_t event = 0; event < report_.hot.size(); ++event) {
            for (const auto& [site, count] : part_of(report_.hot[event], all).counts) {
                const Site key = by_function ? Site{site.function, site.module, site.file} : site;
                add_to(costs.try_emplace(key, report_.hot.size()).first->second[event], count);
            }
        }
        return costs;
    }

    // Every name has a number, or one that starts with a bracket would pass for one.
    void write_name(std::string_view prefix, std::string_view key, std::string_view name) {
        auto& numbers = numbers_[key];
        const auto [entry, is_new] = numbers.try_emplace(name.empty() ? kUnknown : name, numbers.size() + 1);
        out_ << fmt::format("{}{}=({}){}\n", prefix, key, entry->second,
                            is_new ? " " + as_printable(entry->first) : "");
    }

    void write_function(std::string_view prefix, const Site& site) {
        write_name(prefix, "ob", site.module);
        write_name(prefix, "fl", site.file);
        write_name(prefix, "fn", site.function);
    }

    void write_costs(uint32_t line, const Costs& costs) {
        out_ << std::to_string(line);
        for (const uint64_t cost : costs) out_ << fmt::format(" {}", cost);
        out_ << "\n";
    }

    Site site_of(size_t region) const {
        return {interned("region " + listed(path_of(report_.regions, region), "/"))};
    }

    // Its children have been written, and have their inclusive costs.
    void write_region(size_t index, const std::vector<size_t>& children, std::vector<Costs>& inclusive) {
        const Report::Region& region = report_.regions[index];
        write_function("", site_of(index));
        const auto write_call = [&](const Site& callee, const Figures& figures, const Costs& costs) {
            write_function("c", callee);
            out_ << fmt::format("calls={} 0\n", std::max<uint64_t>(figures.calls, 1));
            write_costs(0, costs);
            add_costs(inclusive[index], costs);
        };
        for (const size_t child : children)
            write_call(site_of(child), report_.regions[child].figures, inclusive[child]);
        if (!region.figures.entered()) return;
        for (const auto& [function, costs] : costs_in(region.hot, true))
            write_call(function, region.figures, costs);
    }

    const Report& report_;
    Output& out_;
    std::map<std::string_view, std::map<std::string_view, size_t>> numbers_;
};

}  // namespace

void write_callgrind(const Report& report, Output& out) {
    leading_hot(report);
    CallgrindWriter(report, out).write();
}

}  // namespace perfregion
