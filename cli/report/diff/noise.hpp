// How large a difference has to be before it is a change.
#pragma once
#include <string_view>
#include <vector>

namespace perfregion::diff {

struct Estimate {
    double value = 0;
    double uncertainty = 0;
    std::vector<double> runs;
};

struct Margin {
    double width = 0;        // either way from the difference
    std::string_view basis;  // "welch", "spread" or "uncertainty"
};

Margin margin_between(const Estimate& before, const Estimate& after);

// The two-sided 95% point of Student's t. Between whole degrees below 5 it errs on the wide side.
double student_95(double degrees);

}  // namespace perfregion::diff
