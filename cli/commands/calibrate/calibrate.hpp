// `perfregion calibrate`.
#pragma once
#include "cli/formats/output.hpp"

namespace perfregion {

struct CalibrateOptions {
    bool quick = false;
    bool json = false;
};

inline constexpr const char* kCalibrateExamples =
    R"(It takes a few seconds, and leaves no file. The exit status is 1 if a check fails, 2 if none could be
run, and otherwise 0.

Examples:
  perfregion calibrate
  taskset -c 2 perfregion calibrate --format json > calibration.json)";

// Returns the exit status.
int calibrate_machine(const CalibrateOptions& options, Output& out);

}  // namespace perfregion
