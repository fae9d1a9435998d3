#include "cli/profile/event_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfregion {
namespace {

class Subjects {
public:
    void add(const std::string& name) {
        if (std::ranges::find(names_, name) == names_.end()) names_.push_back(name);
    }
    bool empty() const { return names_.empty(); }
    std::string text() const {
        std::string text;
        for (const std::string& name : names_) text.append(text.empty() ? "" : ", ").append(name);
        return text;
    }

private:
    std::vector<std::string> names_;
};

void add_dead_counter_warnings(std::span<const ReportedEvent> events, std::vector<Warning>& warnings) {
    Subjects dead, dead_in_some, doubtful;
    for (const ReportedEvent& event : events) {
        if (event.liveness == Liveness::doubtful) doubtful.add(event.name);
        if (event.liveness == Liveness::dead) (event.available ? dead_in_some : dead).add(event.name);
    }
    const auto tell = [&](const Subjects& names, std::string_view what) {
        if (names.empty()) return;
        warnings.push_back(
            {"dead-counter",
             fmt::format("{} {}; `perfregion doctor` tries the counters on real work", names.text(), what)});
    };
    tell(dead, "not counted: stayed at exactly 0, as with a wrong code or a hypervisor's filter");
    tell(dead_in_some, "not counted in some processes: stayed at exactly 0 there");
    tell(doubtful,
         "stayed at exactly 0 over a million instructions or more, which may be true of a rare event");
}

bool could_not_be_opened(const ReportedEvent& event) { return event.status >= Status::unsupported; }

}  // namespace

void EventWarningCollector::add(const recorded::Process& process) {
    for (const recorded::Event& event : process.events) {
        if (!event.set.empty()) set_of_event_.try_emplace(event.name, event.set);
    }
}

// What the user asked for and did not get: the event, its whole set, or nothing.
std::string EventWarningCollector::subject_of(const ReportedEvent& missing,
                                              std::span<const ReportedEvent> events) const {
    if (!could_not_be_opened(missing)) return missing.name;
    // Every run has it. The launcher warns if it was asked for.
    if (missing.name == "time") return "";
    const auto own = set_of_event_.find(missing.name);
    if (own == set_of_event_.end()) return missing.name;
    const std::string& set = own->second;
    const bool has_opened_member = std::ranges::any_of(events, [&](const ReportedEvent& event) {
        const auto other = set_of_event_.find(event.name);
        const bool is_for_ratios = set != layout::kDefaultSet && (event.name.starts_with("instructions") ||
                                                                  event.name.starts_with("cycles"));
        return !is_for_ratios && other != set_of_event_.end() && other->second == set &&
               !could_not_be_opened(event);
    });
    if (has_opened_member) return "";
    return set == layout::kDefaultSet ? "events" : set + " events";
}

std::vector<Warning> EventWarningCollector::finish(std::span<const ReportedEvent> events) const {
    std::vector<Warning> warnings;
    add_dead_counter_warnings(events, warnings);
    if (std::ranges::any_of(events, [](const ReportedEvent& event) { return !event.substitution.empty(); })) {
        warnings.push_back(
            {"no-pmu",
             "no hardware counters (PMU): `perfregion doctor` says why, and `--mode simulate` needs none"});
    }
    std::map<std::string_view, Subjects> by_reason;
    for (const ReportedEvent& event : events) {
        if (event.liveness == Liveness::dead || event.status <= Status::partial) continue;
        const std::string subject = subject_of(event, events);
        if (!subject.empty()) by_reason[event.reason].add(subject);
    }
    for (const auto& [reason, names] : by_reason)
        warnings.push_back({"not-counted", fmt::format("{} not counted: {}", names.text(), reason)});
    return warnings;
}

}  // namespace perfregion
