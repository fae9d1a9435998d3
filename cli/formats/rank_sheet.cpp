#include "cli/formats/rank_sheet.hpp"

#include <fmt/core.h>

#include "cli/formats/place_text.hpp"
#include "cli/profile/ranks.hpp"
#include "cli/report/text/numbers.hpp"

namespace perfregion {
namespace {

void add_rank_figures(const Profile& profile, const std::optional<OverRanks>& over, bool is_duration,
                      std::vector<RankFigure>& row) {
    if (!over) {
        row.insert(row.end(), {{"-"}, {"-"}, {"-"}, {""}});
        return;
    }
    const std::string prefix = over->status == Status::estimated ? "~" : "";
    const auto extreme = [&](uint64_t amount) {
        const auto value = static_cast<double>(amount);
        return RankFigure{prefix + (is_duration ? format_duration(value) : format_count(amount)), value};
    };
    RankFigure mean{prefix + (is_duration ? format_duration : format_mean)(over->mean), over->mean};
    if (over->status == Status::partial)
        mean.text += fmt::format(" ({} of {})", over->ranks, profile.ranks.size());
    const recorded::Place& largest = profile.ranks[over->max_owner];
    const RankFigure at =
        over->min == over->max ? RankFigure{""} : RankFigure{rank_text(profile, largest), largest.rank};
    row.insert(row.end(), {extreme(over->min), mean, extreme(over->max), at});
}

}  // namespace

RankSheet::RankSheet(const Profile& profile, const std::vector<Region>& regions) : profile_(profile) {
    for (size_t event = 0; event < profile.events.size(); ++event) {
        if (profile.events[event].available) events_.push_back(event);
    }
    for (const Region& region : regions) {
        const auto calls = calls_over_ranks(profile, region);
        shows_calls_ = shows_calls_ || (calls && calls->min != calls->max);
        for (const size_t event : events_) {
            const auto over = count_over_ranks(profile, region, event);
            leaves_ranks_out_ = leaves_ranks_out_ || (over && over->status == Status::partial);
        }
    }
    if (shows_calls_) subjects_.emplace_back("calls");
    for (const size_t event : events_) subjects_.push_back(profile.events[event].name);
}

std::vector<RankFigure> RankSheet::row_of(const Region& region) const {
    std::vector<RankFigure> row;
    if (shows_calls_) add_rank_figures(profile_, calls_over_ranks(profile_, region), false, row);
    for (const size_t event : events_) {
        add_rank_figures(profile_, count_over_ranks(profile_, region, event),
                         profile_.events[event].nature == layout::Nature::duration, row);
    }
    return row;
}

std::string RankSheet::legend() const {
    return std::string(
               "Over ranks: each rank's total, with its threads and children; \"max at\" is the rank. A rank "
               "that never entered a region counts as 0.") +
           (leaves_ranks_out_ ? " Brackets say how many ranks have a complete count: the others are left out."
                              : "");
}

}  // namespace perfregion
