// A diff for a terminal, and for a pull request.
#include <fmt/format.h>

#include "cli/formats/diff/diff_sheet.hpp"
#include "cli/formats/diff/formats.hpp"
#include "cli/formats/diff/wording.hpp"
#include "cli/formats/markdown.hpp"
#include "cli/formats/terminal.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::diff {
namespace {

constexpr size_t kMostRegions = 10;
constexpr size_t kMostWarnings = 10;

// What a terminal or a comment has room for, unless everything is wanted.
struct Excerpt {
    Excerpt(const Comparison& comparison, const Page& page)
        : regions(by_change(comparison)), notes(notes_on(comparison)), warnings(comparison.warnings) {
        // The events themselves show the first, and the second is why runs are compared.
        std::erase_if(warnings, [](const Warning& warning) {
            return warning.kind == "no-pmu" || warning.kind == "rebuilt";
        });
        if (!page.height) return;
        if (regions.size() > kMostRegions) {
            notes.insert(notes.begin(),
                         fmt::format("--all lists the {} that moved less.", regions.size() - kMostRegions));
            regions.resize(kMostRegions);
        }
        if (warnings.size() <= kMostWarnings) return;
        warnings[kMostWarnings].message =
            fmt::format("{} more: --all lists them", warnings.size() - kMostWarnings);
        warnings.resize(kMostWarnings + 1);
    }

    std::vector<size_t> regions;
    std::vector<std::string> notes;
    std::vector<Warning> warnings;
};

}  // namespace

void write_table(const Result& result, Output& out) {
    const Comparison& comparison = result.comparison;
    const Excerpt excerpt(comparison, out.page());
    for (const std::string& line : summary_of(comparison)) print_paragraph(out, "", as_printable(line));
    out << "\n";
    print_paragraph(out, "old  ", as_printable(description_of(comparison.reports[0])));
    print_paragraph(out, "new  ", as_printable(description_of(comparison.reports[1])));
    print_sheet(out, sheet_of(comparison, excerpt.regions));
    out << "\n";
    for (const std::string& note : excerpt.notes) print_paragraph(out, "", as_printable(note));
    for (const Warning& warning : excerpt.warnings)
        print_paragraph(out, "warning: ", as_printable(warning.message), Tone::caution);
    for (const Judgement& judgement : result.judgements)
        print_paragraph(out, "", as_printable(sentence_for(comparison, judgement)));
}

void write_markdown(const Result& result, Output& out) {
    using markdown::code_span;
    const Comparison& comparison = result.comparison;
    const Excerpt excerpt(comparison, out.page());
    out << "### perfregion diff\n\n";
    for (const std::string& line : summary_of(comparison)) out << "- " << code_span(line) << "\n";
    for (const Judgement& judgement : result.judgements) {
        const char* emphasis = judgement.result == GateResult::passed ? "" : "**";
        out << "- " << emphasis << code_span(sentence_for(comparison, judgement)) << emphasis << "\n";
    }
    out << "\nOld is " << code_span(description_of(comparison.reports[0])) << ", and new is "
        << code_span(description_of(comparison.reports[1])) << ".\n\n";
    markdown::write_sheet(out, sheet_of(comparison, excerpt.regions), "figure");
    out << "\n";
    for (const Warning& warning : excerpt.warnings)
        out << "- **Warning:** " << code_span(warning.message) << "\n";
    for (const std::string& note : excerpt.notes) out << "- " << code_span(note) << "\n";
}

}  // namespace perfregion::diff
