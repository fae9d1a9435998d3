#include "cli/formats/grid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/formats/row_cache.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {
namespace {

constexpr size_t kGap = 2;
constexpr size_t kGroupGap = 3;
constexpr size_t kIndentedLevels = 8;
// Labels up to the first width stay beside their figures; those up to the second do where there is room.
constexpr size_t kLabelWidthKept = 24;
constexpr size_t kLabelWidthMost = 48;
constexpr size_t kProseWidthMost = 120;

struct Column {
    size_t cell;  // its place in a row
    std::string_view heading;
    size_t text_width = 0;
    size_t note_width = 0;
};

struct Group {
    const ColumnGroup* source;
    std::string title;
    std::vector<Column> columns;
    size_t width = 0;
};

std::string indentation(size_t depth) {
    const std::string spaces(2 * std::min(depth, kIndentedLevels), ' ');
    return depth <= kIndentedLevels ? spaces : fmt::format("{}[{}] ", spaces, depth + 1);
}

void pad(std::string& line, size_t width, std::string_view text) {
    line.append(width - std::min(width, width_of(text)), ' ');
}

void print_line(Output& out, std::string_view line, Tone tone = Tone::plain) {
    out << toned(out, tone, line.substr(0, line.find_last_not_of(' ') + 1)) << "\n";
}

// Drops the empty columns, and widens the others for their headings and the title.
void settle(Group& group) {
    std::erase_if(group.columns,
                  [](const Column& column) { return column.text_width + column.note_width == 0; });
    if (group.columns.empty()) return;
    for (Column& column : group.columns) {
        size_t& width = group.source->is_prose ? column.note_width : column.text_width;
        width = std::max(width, width_of(column.heading));
        group.width += (group.width == 0 ? 0 : kGap) + column.text_width + column.note_width;
    }
    const size_t title_width = width_of(group.title);
    if (title_width <= group.width) return;
    group.columns.front().text_width += title_width - group.width;
    group.width = title_width;
}

class Block {
public:
    Block(std::span<const Group> groups, size_t label_width) : groups_(groups), label_width_(label_width) {}

    void print_headings(Output& out, std::string_view label_heading) const {
        std::string titles(label_width_, ' ');
        std::string rules(label_width_, ' ');
        for (const Group& group : groups_) {
            const size_t spare = group.width - width_of(group.title);
            titles.append(kGroupGap + spare - spare / 2, ' ').append(group.title).append(spare / 2, ' ');
            rules.append(kGroupGap, ' ').append(group.width, '-');
        }
        if (titles.find_first_not_of(' ') != std::string::npos) print_line(out, titles, Tone::strong);
        print_cells(out, shortened(label_heading, label_width_), Tone::strong,
                    [](const Group& group, const Column& column) {
                        const std::string heading(column.heading);
                        return group.source->is_prose ? Cell{"", heading} : Cell{heading};
                    });
        print_line(out, rules, Tone::faint);
    }

    void print_row(Output& out, const GridRow& row) const {
        const std::string indent = indentation(row.depth);
        std::string label = indent + row.label;
        // A long label gets lines of its own: cutting it could make two labels look the same.
        if (width_of(label) > label_width_) {
            print_paragraph(out, indent, row.label);
            label.clear();
            if (row.cells.empty()) return;
        }
        print_cells(out, label, row.cells.empty() ? Tone::faint : Tone::plain,
                    [&](const Group&, const Column& column) {
                        return column.cell < row.cells.size() ? row.cells[column.cell] : Cell{};
                    });
    }

private:
    void print_cells(Output& out, std::string line, Tone tone, const auto& cell_of) const {
        pad(line, label_width_, line);
        for (const Group& group : groups_) {
            for (const Column& column : group.columns) {
                const Cell cell = cell_of(group, column);
                line.append(&column == group.columns.data() ? kGroupGap : kGap, ' ');
                pad(line, column.text_width, cell.text);
                line += toned(out, cell.tone, cell.text + cell.note);
                pad(line, column.note_width, cell.note);
            }
        }
        print_line(out, line, tone);
    }

    std::span<const Group> groups_;
    size_t label_width_;
};

// Returns the width of the widest label that may stand beside its figures.
size_t measure(std::vector<Group>& groups, const RowSource& rows) {
    size_t label_width = 0;
    rows([&](const GridRow& row) {
        const size_t width = indentation(row.depth).size() + width_of(row.label);
        if (width <= kLabelWidthMost) label_width = std::max(label_width, width);
        for (Group& group : groups) {
            for (Column& column : group.columns) {
                if (column.cell >= row.cells.size()) return;
                column.text_width = std::max(column.text_width, width_of(row.cells[column.cell].text));
                column.note_width = std::max(column.note_width, width_of(row.cells[column.cell].note));
            }
        }
    });
    for (Group& group : groups) settle(group);
    std::erase_if(groups, [](const Group& group) { return group.columns.empty(); });
    return label_width;
}

// A group that is too wide for the page is cut into groups of one column.
std::vector<Group> narrowed(const std::vector<Group>& groups, size_t room) {
    std::vector<Group> result;
    for (const Group& group : groups) {
        if (kGroupGap + group.width <= room) {
            result.push_back(group);
            continue;
        }
        for (const Column& column : group.columns)
            settle(result.emplace_back(Group{group.source, group.title, {column}}));
    }
    return result;
}

size_t width_of_all(std::span<const Group> groups) {
    size_t width = 0;
    for (const Group& group : groups) width += kGroupGap + group.width;
    return width;
}

// The leading groups that fit, and at least one.
std::span<const Group> fitting(std::span<const Group> groups, size_t room) {
    size_t count = 1;
    while (count < groups.size() && width_of_all(groups.first(count + 1)) <= room) ++count;
    return groups.first(count);
}

}  // namespace

void print_grid(Output& out, std::string_view label_heading, std::span<const ColumnGroup> sources,
                const RowSource& source_of_rows) {
    const RowSource rows = cached(source_of_rows);
    std::vector<Group> groups;
    size_t cells = 0;
    const size_t page_width = out.page().width;
    const size_t label_width_kept = std::min(kLabelWidthKept, page_width / 3);
    for (const ColumnGroup& source : sources) {
        groups.push_back({&source, shortened(source.title, page_width - label_width_kept - kGroupGap), {}});
        for (const std::string& heading : source.headings)
            groups.back().columns.push_back({cells++, heading});
    }
    const size_t label_width = std::max(measure(groups, rows), width_of(label_heading));
    const size_t room = page_width - std::min(label_width, label_width_kept);
    groups = narrowed(groups, room);

    if (groups.size() > 1 && groups.back().source->is_prose) {
        const size_t before = fitting(std::span<const Group>(groups.data(), groups.size() - 1),
                                      room - std::min(room, kGroupGap + groups.back().width))
                                  .size();
        std::rotate(groups.begin() + static_cast<ptrdiff_t>(before), groups.end() - 1, groups.end());
    }
    for (std::span<const Group> rest = groups; !rest.empty();) {
        const std::span<const Group> shown = fitting(rest, room);
        const Block block(shown, std::min(label_width, page_width - std::min(width_of_all(shown), room)));
        out << "\n";
        block.print_headings(out, label_heading);
        rows([&](const GridRow& row) { block.print_row(out, row); });
        rest = rest.subspan(shown.size());
    }
}

std::string toned(const Output& out, Tone tone, std::string_view text) {
    if (!out.page().colour || tone == Tone::plain || text.empty()) return std::string(text);
    return fmt::format("\033[{}m{}\033[0m", tone == Tone::strong ? 1 : tone == Tone::faint ? 2 : 33, text);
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
