// What the command line asks for.
#pragma once
#include <optional>
#include <string>
#include <variant>

#include "cli/commands/calibrate/calibrate.hpp"
#include "cli/commands/diff.hpp"
#include "cli/commands/doctor/doctor.hpp"
#include "cli/commands/functions/functions.hpp"
#include "cli/commands/list/list.hpp"
#include "cli/formats/formats.hpp"
#include "cli/report/selection.hpp"
#include "cli/run/launch.hpp"
#include "cli/run/repeat/runner.hpp"

namespace perfregion {

// The statuses of our own failures. Under `run`, the low ones are the program's.
inline constexpr int kCommandFailed = 2;

struct ReportStyle {
    Format format = kFormats[0];
    Breakdown breakdown;
    std::vector<MetricDefinition> metrics;
    Selection selection;
    std::optional<std::string> since;  // a saved report
    bool shows_all = false;
};

struct RunOptions {
    LaunchOptions launch;
    Repetition repetition;
    ReportStyle style;
    std::optional<std::string> report_file;
    bool quiet = false;
    bool picks_regions = false;
    std::vector<std::string> words;  // the options as they were typed, without --auto
};

struct ReportOptions {
    std::vector<std::string> directories;  // none: where `run` would have recorded
    ReportStyle style;
    bool watches = false;
};

// Help or the version if `status` is 0, and otherwise why the command line is refused.
struct Reply {
    std::string text;
    int status = 0;
};

using Command = std::variant<Reply, RunOptions, ReportOptions, DiffOptions, ListOptions, DoctorOptions,
                             CalibrateOptions, FunctionsOptions>;

}  // namespace perfregion
