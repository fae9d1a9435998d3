#include "cli/formats/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/formats/text.hpp"

namespace perfregion {
namespace {

constexpr size_t kGap = 2;  // a mark may take its first column
constexpr size_t kIndentedLevels = 8;
// Labels up to the first width stay beside their figures; those up to the second do where there is room.
constexpr size_t kLabelWidthKept = 24;
constexpr size_t kLabelWidthMost = 48;
constexpr size_t kLeastFilledWidth = 32;
constexpr size_t kProseWidthMost = 120;

struct Measured {
    size_t index;  // in the sheet
    size_t text_width = 0;
    size_t mark_width = 1;

    size_t width() const { return text_width + mark_width + kGap - 1; }
};

struct Group {
    std::vector<std::string> title;  // its lines
    std::vector<Measured> columns;

    size_t width() const {
        size_t sum = 0;
        for (const Measured& column : columns) sum += column.width();
        return sum;
    }
};

std::string indentation(size_t depth) {
    const std::string spaces(2 * std::min(depth, kIndentedLevels), ' ');
    return depth <= kIndentedLevels ? spaces : fmt::format("{}[{}] ", spaces, depth + 1);
}

std::string padding(size_t width, std::string_view text) {
    return std::string(width - std::min(width, width_of(text)), ' ');
}

void print_line(Output& out, std::string_view line, Tone tone = Tone::plain) {
    out << toned(out, tone, line.substr(0, line.find_last_not_of(' ') + 1)) << "\n";
}

// In two lines, broken after the dash that is nearest to the middle.
std::vector<std::string> halved(const std::string& title) {
    std::vector<std::string> best{title};
    size_t least = width_of(title);
    for (size_t dash = title.find('-'); dash != std::string::npos; dash = title.find('-', dash + 1)) {
        std::vector lines{title.substr(0, dash + 1), title.substr(dash + 1)};
        const size_t width = std::max(width_of(lines[0]), width_of(lines[1]));
        if (width >= least) continue;
        least = width;
        best = std::move(lines);
    }
    return best;
}

class Layout {
public:
    Layout(const Sheet& sheet, Output& out)
        : sheet_(sheet), out_(out), page_width_(out.page().width), label_width_(width_of(sheet.heading)) {
        for (size_t i = 0; i < sheet.columns.size(); ++i) columns_.push_back({i});
        for (size_t i = 0; i < sheet.size; ++i) measure(sheet.row(i));
        std::erase_if(columns_, [](const Measured& column) { return column.text_width == 0; });
        for (Measured& column : columns_) {
            if (sheet.columns[column.index].fills_line)
                column.text_width = std::min(column.text_width, kLeastFilledWidth);
            column.text_width = std::max(column.text_width, width_of(heading_of(column)));
        }
    }

    PrintedColumns print_blocks() const {
        PrintedColumns printed;
        for (std::span<const Measured> rest = columns_; !rest.empty();) {
            size_t count = 1;
            while (count < rest.size() && fits(rest.first(count + 1), least_label_width(), false)) ++count;
            // A group that began in this block moves whole to the next.
            size_t whole = count;
            while (whole != 0 && whole < rest.size() && !title_of(rest[whole]).empty() &&
                   title_of(rest[whole]) == title_of(rest[whole - 1]))
                --whole;
            if (whole != 0) count = whole;
            print_block(rest.first(count), false, false);
            for (const Measured& column : rest.first(count)) printed.shown.push_back(column.index);
            rest = rest.subspan(count);
        }
        return printed;
    }

    PrintedColumns print_what_fits() const {
        std::vector<Measured> ranked = columns_;
        std::erase_if(ranked, [&](const Measured& column) { return priority_of(column) == 0; });
        std::ranges::stable_sort(ranked, std::greater{},
                                 [&](const Measured& column) { return priority_of(column); });
        const auto first = [&](size_t count) {
            std::vector<Measured> columns(ranked.begin(), ranked.begin() + static_cast<ptrdiff_t>(count));
            std::ranges::sort(columns, {}, &Measured::index);
            return columns;
        };
        const auto count_that_fits = [&](bool halves_titles) {
            size_t count = std::min<size_t>(ranked.size(), 1);
            for (; count < ranked.size(); ++count) {
                const size_t label_width =
                    priority_of(ranked[count]) >= kEssential ? least_label_width() : label_width_;
                if (!fits(first(count + 1), label_width, halves_titles)) break;
            }
            return count;
        };
        const size_t unhalved = count_that_fits(false);
        const bool halves_titles =
            !fits(first(unhalved), label_width_, false) ||
            (count_that_fits(true) > unhalved && priority_of(ranked[unhalved]) >= kWanted);
        const size_t count = count_that_fits(halves_titles);
        print_block(first(count), halves_titles, true);
        PrintedColumns printed;
        for (const Measured& column : first(count)) printed.shown.push_back(column.index);
        for (const Measured& column : std::span(ranked).subspan(count))
            printed.left_out.push_back(column.index);
        return printed;
    }

private:
    size_t least_label_width() const { return std::min({label_width_, kLabelWidthKept, page_width_ / 3}); }
    size_t widest_heading() const { return page_width_ - least_label_width() - 2 * kGap; }
    int priority_of(const Measured& column) const { return sheet_.columns[column.index].priority; }
    const std::string& title_of(const Measured& column) const { return sheet_.columns[column.index].group; }
    std::string heading_of(const Measured& column) const {
        return shortened(as_printable(sheet_.columns[column.index].heading), widest_heading());
    }

    void measure(const Row& row) {
        const size_t width = indentation(row.depth).size() + width_of(as_printable(row.label));
        if (width <= kLabelWidthMost && !row.cells.empty()) label_width_ = std::max(label_width_, width);
        for (size_t i = 0; i < std::min(row.cells.size(), columns_.size()); ++i) {
            columns_[i].text_width =
                std::max(columns_[i].text_width, width_of(as_printable(row.cells[i].text)));
            columns_[i].mark_width = std::max(columns_[i].mark_width, width_of(row.cells[i].mark));
        }
    }

    // Each is widened for its title.
    std::vector<Group> groups_of(std::span<const Measured> columns, bool halves_titles) const {
        std::vector<Group> groups;
        for (const Measured& column : columns) {
            if (groups.empty() || title_of(column) != title_of(groups.back().columns.back()))
                groups.emplace_back();
            groups.back().columns.push_back(column);
        }
        for (Group& group : groups) {
            const std::string title = shortened(as_printable(title_of(group.columns[0])), widest_heading());
            const bool is_too_wide = width_of(title) + kGap > group.width();
            group.title = halves_titles && is_too_wide ? halved(title) : std::vector{title};
            for (const std::string& line : group.title)
                group.columns[0].text_width += std::max(width_of(line) + kGap, group.width()) - group.width();
        }
        return groups;
    }

    static size_t width_of_all(const std::vector<Group>& groups) {
        size_t width = 1;
        for (const Group& group : groups) width += group.width();
        return width;
    }

    bool fits(std::span<const Measured> columns, size_t label_width, bool halves_titles) const {
        return label_width + width_of_all(groups_of(columns, halves_titles)) <= page_width_;
    }

    void print_titles(const std::vector<Group>& groups, size_t label_width) const {
        for (const size_t from_last : {2, 1}) {
            std::string line(label_width, ' ');
            for (const Group& group : groups) {
                const std::string title =
                    group.title.size() < from_last ? "" : group.title.end()[-static_cast<int>(from_last)];
                const size_t spare = group.width() - kGap - width_of(title);
                const size_t after =
                    group.columns.size() == 1 ? std::min(spare, group.columns[0].mark_width - 1) : spare / 2;
                line.append(kGap + spare - after, ' ').append(title).append(after, ' ');
            }
            if (line.find_first_not_of(' ') != std::string::npos) print_line(out_, line, Tone::strong);
        }
    }

    void print_cells(const std::vector<Group>& groups, std::string line, Tone tone,
                     const auto& cell_of) const {
        line += ' ';
        for (const Group& group : groups) {
            for (const Measured& column : group.columns) {
                const Cell cell = cell_of(column);
                const std::string spaces = padding(column.text_width, cell.text);
                const bool is_text = sheet_.columns[column.index].is_text;
                line.append(" ")
                    .append(is_text ? "" : spaces)
                    .append(toned(out_, cell.tone, cell.text + cell.mark));
                line.append(is_text ? spaces : "").append(padding(column.mark_width, cell.mark));
            }
        }
        print_line(out_, line, tone);
    }

    // A label that is wider than its column gets lines of its own, or just one if it may be cut.
    void print_block(std::span<const Measured> columns, bool halves_titles, bool cuts_labels) const {
        const std::vector<Group> groups = groups_of(columns, halves_titles);
        const size_t width =
            std::max(least_label_width(),
                     std::min(label_width_, page_width_ - std::min(page_width_, width_of_all(groups))));
        const size_t spare = page_width_ - std::min(page_width_, width + width_of_all(groups));
        out_ << "\n";
        print_titles(groups, width);
        const std::string heading = shortened(sheet_.heading, width);
        print_cells(groups, heading + padding(width, heading), Tone::strong,
                    [&](const Measured& column) { return Cell{heading_of(column)}; });
        std::string rules(width, ' ');
        for (const Group& group : groups) rules.append(kGap, ' ').append(group.width() - kGap, '-');
        print_line(out_, rules, Tone::faint);

        for (size_t i = 0; i < sheet_.size; ++i) {
            const Row row = sheet_.row(i);
            const std::string indent = indentation(row.depth);
            std::string label = indent + as_printable(row.label);
            if (width_of(label) > width) {
                if (cuts_labels) {
                    print_line(out_, shortened(label, page_width_));
                } else {
                    print_paragraph(out_, indent, as_printable(row.label));
                }
                label.clear();
                if (row.cells.empty()) continue;
            }
            print_cells(groups, label + padding(width, label), row.cells.empty() ? Tone::faint : Tone::plain,
                        [&](const Measured& column) {
                            if (column.index >= row.cells.size()) return Cell{};
                            const Cell& cell = row.cells[column.index];

                            const bool is_cut = sheet_.columns[column.index].fills_line;
                            return Cell{is_cut ? shortened(as_visible(cell.text), column.text_width + spare)
                                               : as_printable(cell.text),
                                        cell.mark, cell.tone};
                        });
        }
    }

    const Sheet& sheet_;
    Output& out_;
    size_t page_width_;
    size_t label_width_;  // of the widest that may stand beside its figures
    std::vector<Measured> columns_;
};

}  // namespace

PrintedColumns print_sheet(Output& out, const Sheet& sheet) { return Layout(sheet, out).print_blocks(); }

PrintedColumns print_one_block(Output& out, const Sheet& sheet) {
    return Layout(sheet, out).print_what_fits();
}

std::string toned(const Output& out, Tone tone, std::string_view text) {
    if (!out.page().colour || tone == Tone::plain || text.empty()) return std::string(text);
    constexpr std::array kCodes{0, 1, 2, 33, 32, 31};
    return fmt::format("\033[{}m{}\033[0m", kCodes.at(static_cast<size_t>(tone)), text);
}

void print_paragraph(Output& out, std::string_view lead, std::string_view text, Tone lead_tone) {
    std::string start = toned(out, lead_tone, lead);
    for (const std::string_view line :
         wrapped(text, std::min(out.page().width, kProseWidthMost) - lead.size())) {
        print_line(out, start.append(line));
        start.assign(lead.size(), ' ');
    }
}

}  // namespace perfregion
