// `perfregion diff`: from its operands to a comparison.
#pragma once
#include "cli/formats/diff/formats.hpp"

namespace perfregion {

struct DiffOptions {
    std::vector<std::string> sources;                // recordings or saved reports: none, OLD, or OLD and NEW
    std::optional<diff::Both<std::string>> regions;  // of one source
    diff::Per per = diff::Per::op;
    diff::Format format = diff::kFormats[0];
    std::vector<std::string> filters;
    std::vector<diff::Gate> gates;
    std::vector<MetricDefinition> metrics;
    bool is_flat = false;
    bool shows_all = false;
};

namespace diff {

// `latest` is the recording that stands in for a missing operand. Throws std::runtime_error.
Result compare(const DiffOptions& options, const std::string& latest);

}  // namespace diff
}  // namespace perfregion
