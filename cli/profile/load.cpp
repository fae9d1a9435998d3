#include "cli/profile/load.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/profile/merger.hpp"
#include "cli/profile/sum.hpp"
#include "cli/recording/collect.hpp"
#include "cli/recording/reader.hpp"
#include "common/recording/folder.hpp"
#include "events/event.hpp"

namespace perfregion {
namespace {

void list_events_of_missing_passes(Profile& profile) {
    const std::vector<std::string>& passes = profile.run.schedule.passes;
    for (size_t pass = profile.passes; pass < passes.size(); ++pass) {
        for (std::string_view rest = passes[pass]; !rest.empty();) {
            ReportedEvent event;
            event.name = event.canonical = take_event_name(rest);
            if (Event parsed; parse_event(event.name, parsed).empty())
                event.canonical = parsed.canonical.view();
            event.available = false;
            event.status = Status::not_counted;
            event.reason = "its pass did not finish";
            profile.events.push_back(std::move(event));
        }
        profile.warnings.push_back(
            {"not-counted", fmt::format("{} not counted: pass {} did not finish", passes[pass], pass + 1)});
    }
}

// Merges the runs that finished into `first`, which is that of `directory` itself.
Profile with_later_runs(Profile first, const std::filesystem::path& directory) {
    const Schedule schedule = first.run.schedule;
    const size_t passes = std::max<size_t>(schedule.passes.size(), 1);
    const size_t planned = passes * std::clamp<uint64_t>(schedule.repeats, 1, kMostRepeats);
    if (planned == 1) return first;
    const auto folder_of = [&, id = first.run.run.value_or(0)](size_t run) {
        return directory / later_run_name(id, run + 1).view();
    };

    size_t finished = std::min<uint64_t>(schedule.finished, planned);
    for (size_t run = 1; run < std::min(finished + 1, planned); ++run) {
        try {
            const Manifest manifest = read_manifest(folder_of(run));
            if (run == finished) first.run.ending = manifest.ending;
        } catch (const std::runtime_error& error) {
            if (run < finished) first.warnings.push_back({"damaged", error.what()});
            finished = run;
        }
    }
    // A repeat counts only with all its passes, unless it is the first.
    const size_t used = finished < passes ? std::max<size_t>(finished, 1) : finished - finished % passes;
    if (finished < planned && !first.running) {
        first.warnings.push_back(
            {"stopped", fmt::format("only {} of {} runs finished{}{}. The figures are of the first {}",
                                    finished, planned, schedule.stop.empty() ? "" : ": ", schedule.stop,
                                    used == 1 ? "run alone" : std::to_string(used))});
    }
    if (used > 1 && (first.breakdown.per_thread || first.breakdown.per_process)) {
        first.warnings.push_back(
            {"first-run",
             fmt::format("threads and processes cannot be matched between runs, so their parts are "
                         "those of the first; for the second, report on {}",
                         folder_of(1).string())});
    }
    if (used > 1 && first.compares_ranks()) {
        first.warnings.push_back(
            {"first-run",
             fmt::format("the figures over ranks are those of the first run; for the second, report on {}",
                         folder_of(1).string())});
    }
    if (used > 1) {
        const Breakdown totals_only{.grouping = first.breakdown.grouping};
        RunMerger merger(std::move(first), std::max<size_t>(used / passes, 1));
        for (size_t run = 1; run < used; ++run) {
            const std::filesystem::path folder = folder_of(run);
            collect_live_files(folder);
            merger.add(sum_recordings({&folder, 1}, totals_only), run / passes, run % passes);
        }
        first = std::move(merger).finish();
    }
    list_events_of_missing_passes(first);
    return first;
}

}  // namespace

// Only a recording that stands alone may have later runs.
Profile load_profile(std::span<const std::filesystem::path> directories, Breakdown breakdown) {
    return with_later_runs(sum_recordings(directories, breakdown), directories.front());
}

}  // namespace perfregion
