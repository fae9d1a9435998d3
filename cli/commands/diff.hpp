// `perfregion diff`: from its operands to a comparison.
#pragma once
#include "cli/formats/diff/formats.hpp"
#include "cli/profile/profile.hpp"
#include "cli/report/diff/comparison.hpp"

namespace perfregion {

struct DiffOptions {
    std::vector<std::string> sources;                // recordings or saved reports: none, OLD, or OLD and NEW
    std::optional<diff::Both<std::string>> regions;  // of one source
    diff::Per per = diff::Per::op;
    diff::Format format = diff::kFormats[0];
    std::vector<std::string> filters;
    std::vector<diff::Gate> gates;
};

namespace diff {

// By way of its JSON report, so that a recording and its saved report always compare alike.
saved::Report as_saved(Profile profile, const std::string& source);

// A recording or a saved report. Throws std::runtime_error.
saved::Report load_side(const std::string& source);

// `latest` is the recording that stands in for a missing operand. Throws std::runtime_error.
Comparison compare(const DiffOptions& options, const std::string& latest);

}  // namespace diff
}  // namespace perfregion
