#include "cli/analysis/metrics.hpp"

#include <algorithm>

namespace perfregion {
namespace {

std::string_view base_of(std::string_view canonical) { return canonical.substr(0, canonical.rfind(':')); }

std::string_view modifiers_of(std::string_view canonical) {
    return canonical.substr(base_of(canonical).size());
}

std::optional<size_t> find_event_if(const Profile& profile, const auto& matches) {
    for (size_t i = 0; i < profile.events.size(); ++i) {
        if (profile.events[i].available && matches(profile.events[i].canonical)) return i;
    }
    return std::nullopt;
}

}  // namespace

std::optional<size_t> find_event(const Profile& profile, std::string_view name) {
    return find_event_if(profile, [&](std::string_view canonical) { return base_of(canonical) == name; });
}

std::vector<Metric> metrics_of(const Profile& profile) {
    for (size_t i = 0; i < profile.events.size(); ++i) {
        const ReportedEvent& event = profile.events[i];
        if (!event.available || base_of(event.canonical) != "instructions") continue;
        // User-mode instructions over kernel-mode cycles would mean nothing.
        const std::string wanted = std::string("cycles").append(modifiers_of(event.canonical));
        const auto cycles =
            find_event_if(profile, [&](std::string_view canonical) { return canonical == wanted; });
        if (cycles) return {{"ipc", "IPC", i, *cycles}};
    }
    return {};
}

std::optional<MetricValue> evaluate(const Metric& metric, std::span<const Count> counts) {
    const Count& above = counts[metric.numerator];
    const Count& below = counts[metric.denominator];
    if (!above.value || below.value.value_or(0) == 0) return std::nullopt;
    const Status status = std::max(above.status, below.status);
    // Partial counts have a ratio only where they are of the same calls.
    if (status == Status::partial && above.coverage != below.coverage) return std::nullopt;
    return MetricValue{static_cast<double>(*above.value) / static_cast<double>(*below.value), status,
                       std::max(*above.verdict, *below.verdict)};
}

}  // namespace perfregion
