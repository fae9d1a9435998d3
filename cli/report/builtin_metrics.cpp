#include "cli/report/builtin_metrics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report/design_metrics.hpp"
#include "events/ratios.hpp"
#include "events/spelling.hpp"

namespace perfregion {
namespace {

struct BuiltinMetric {
    std::string key;
    std::string formula;  // of canonical names, without modifiers
    std::string_view group;
    std::string_view title;
    Metric::Kind kind = Metric::Kind::number;
    Vendors vendors = vendor::kAll;
};

// Of those with one key, the first that applies is used.
std::vector<BuiltinMetric> quotients() {
    std::vector<BuiltinMetric> all{{"ipc", "instructions / cycles", "", "IPC"},
                                   {"ghz", "cycles / time", "", "GHz"}};
    for (const MissRatio* first = std::begin(kMissRatios); first != std::end(kMissRatios);) {
        const MissRatio* last = std::find_if(first, std::end(kMissRatios),
                                             [&](const MissRatio& row) { return row.key != first->key; });
        for (const MissRatio& row : std::span(first, last)) {
            if (row.accesses.empty()) continue;
            all.push_back({fmt::format("{}_miss_ratio", row.key),
                           fmt::format("{} / {}", row.misses, row.accesses), row.title, "ratio",
                           Metric::Kind::share, row.vendors});
        }
        for (const MissRatio& row : std::span(first, last)) {
            all.push_back({fmt::format("{}_mpki", row.key),
                           fmt::format("1000 * {} / instructions", row.misses), row.title, "MPKI",
                           Metric::Kind::number, row.vendors});
        }
        first = last;
    }
    return all;
}

// The simulator counts as Intel does. Older recordings name only the CPU.
Vendors vendors_in(const RunFacts& run) {
    if (run.is_simulated()) return vendor::kIntel;
    Vendors vendors = 0;
    for (const ReportedEvent& event : run.events) {
        for (const std::string& core : event.cores) vendors |= vendor_of(core);
    }
    return vendors != 0 ? vendors : vendor_of(run.run.cpu.value_or(""));
}

// All inputs have the same modifiers: user-mode instructions over kernel-mode cycles would mean nothing.
std::optional<Metric> builtin_for(std::span<const ReportedEvent> events, const BuiltinMetric& builtin) {
    const Expression expression = parse_expression(builtin.formula);
    for (const ReportedEvent& first : events) {
        if (base_of(first.canonical) != expression.names[0]) continue;
        std::vector<Metric::Input> inputs;
        for (std::string wanted : expression.names) {
            if (wanted != "time") wanted += modifiers_of(first.canonical);
            const auto event = find_event_if(events, [&](const ReportedEvent& candidate) {
                return candidate.available && candidate.canonical == wanted;
            });
            if (event) inputs.push_back({Metric::Input::From::event, *event});
        }
        if (inputs.size() < expression.names.size()) continue;
        return Metric{
            builtin.key, std::string(builtin.group), std::string(builtin.title), builtin.kind, expression,
            inputs};
    }
    return std::nullopt;
}

}  // namespace

std::vector<Metric> builtin_metrics(const RunFacts& run) {
    using From = Metric::Input::From;
    const Vendors vendors = vendors_in(run);
    std::vector<Metric> metrics;
    for (const BuiltinMetric& builtin : quotients()) {
        if (!metrics.empty() && metrics.back().key == builtin.key) continue;
        if ((builtin.vendors & vendors) != vendors) continue;
        if (auto metric = builtin_for(run.events, builtin)) metrics.push_back(std::move(*metric));
    }
    std::ranges::move(design_metrics(run.events), std::back_inserter(metrics));
    const Expression per_op = parse_expression("event / ops");
    for (size_t event = 0; event < run.events.size(); ++event) {
        const std::string& name = run.events[event].name;
        if (!run.events[event].available) continue;
        metrics.push_back({name + "_per_op",
                           name,
                           "per op",
                           Metric::Kind::per_op,
                           per_op,
                           {{From::event, event}, {From::ops}}});
    }
    return metrics;
}

std::vector<std::string> builtin_metric_keys() {
    std::vector<std::string> keys{kGflopsKey, kVectorShareKey};
    for (const TopDownShare& share : kTopDownShares) keys.emplace_back(share.key);
    for (const BuiltinMetric& builtin : quotients()) {
        if (keys.back() != builtin.key) keys.push_back(builtin.key);
    }
    return keys;
}

}  // namespace perfregion
