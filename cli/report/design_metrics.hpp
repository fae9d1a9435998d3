// The metrics whose formulas belong to a design of core: the top-down shares, and the floating-point rate.
#pragma once
#include <array>

#include "cli/report/metrics.hpp"
#include "events/designs.hpp"

namespace perfregion {

struct TopDownShare {
    std::string_view key;
    std::string_view title;
    std::string_view TopDown::*formula;
};

inline constexpr std::array<TopDownShare, 4> kTopDownShares{{
    {"retiring", "retiring", &TopDown::retiring},
    {"bad_speculation", "bad spec", &TopDown::bad_speculation},
    {"frontend_bound", "front end", &TopDown::frontend_bound},
    {"backend_bound", "back end", &TopDown::backend_bound},
}};
inline constexpr const char* kTopDownGroup = "top-down";
inline constexpr const char* kGflopsKey = "gflops";
inline constexpr const char* kVectorShareKey = "vector_share";

// Those for which some core type counted all the events.
std::vector<Metric> design_metrics(std::span<const ReportedEvent> events);

}  // namespace perfregion
