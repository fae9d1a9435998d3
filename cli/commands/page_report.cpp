#include "cli/commands/page_report.hpp"

#include "cli/commands/diff.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/formats/html/report.hpp"
#include "common/recording/run.hpp"

namespace perfregion {

void write_page_report(const std::filesystem::path& directory, const Profile& profile, Output& out) {
    html::write_report(profile, out, [&](Output& page) {
        // Part of a run is not comparable with the whole of another.
        std::error_code error;
        if (profile.since || !exists(canonical(directory, error).concat(kOldSuffix), error)) return;
        try {
            diff::write_html_section(diff::compare({}, directory), page);
        } catch (const std::runtime_error& failure) {
            html::begin_section(page, "No comparison with the run before");
            html::paragraph(page, failure.what(), html::Tone::warning);
            html::end_section(page);
        }
    });
}

}  // namespace perfregion
