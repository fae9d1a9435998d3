#include "cli/formats/table_ranks.hpp"

#include <fmt/core.h>

#include "cli/formats/grid.hpp"
#include "cli/formats/rank_sheet.hpp"
#include "cli/formats/table_notes.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {

void print_ranks(const Profile& profile, Output& out) {
    const std::vector<Region>& regions = profile.sums.empty() ? profile.regions : profile.sums;
    const RankSheet sheet(profile, regions);
    std::vector<ColumnGroup> groups;
    for (const std::string& subject : sheet.subjects())
        groups.push_back({as_printable(subject), {RankSheet::kHeadings.begin(), RankSheet::kHeadings.end()}});
    print_grid(out, fmt::format("over {} ranks", profile.ranks.size()), groups, [&](const auto& emit) {
        for (const size_t index : profile.sums.empty() ? profile.tree_order : profile.sums_order) {
            const Region& region = regions[index];
            GridRow row{region.depth, label_of(profile, region), {}};
            if (region.tally.entered()) {
                for (const RankFigure& figure : sheet.row_of(region))
                    row.cells.push_back({as_printable(figure.text)});
            }
            emit(row);
        }
    });
    out << "\n";
    print_paragraph(out, "", sheet.legend());
}

}  // namespace perfregion
