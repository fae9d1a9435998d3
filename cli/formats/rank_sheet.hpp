// The figures over ranks as people read them, in the table and on the page. Nothing here is escaped.
#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cli/profile/profile.hpp"

namespace perfregion {

struct RankFigure {
    std::string text;
    std::optional<double> value = std::nullopt;
};

class RankSheet {
public:
    // Each subject has these columns.
    static constexpr std::array kHeadings{"min", "mean", "max", "max at"};

    RankSheet(const Profile& profile, const std::vector<Region>& regions);

    // The events, after the calls if ranks differ in them.
    const std::vector<std::string>& subjects() const { return subjects_; }
    // For all columns of all subjects.
    std::vector<RankFigure> row_of(const Region& region) const;
    std::string legend() const;

private:
    const Profile& profile_;
    bool shows_calls_ = false;
    bool leaves_ranks_out_ = false;
    std::vector<size_t> events_;
    std::vector<std::string> subjects_;
};

}  // namespace perfregion
