// What the reader should know about events that have no count.
#pragma once
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cli/profile/profile.hpp"

namespace perfregion {

class EventWarningCollector {
public:
    void add(const recorded::Process& process);

    // One for each cause, naming all the events that it affects.
    std::vector<Warning> finish(std::span<const ReportedEvent> events) const;

private:
    std::string subject_of(const ReportedEvent& missing, std::span<const ReportedEvent> events) const;

    std::map<std::string, std::string> set_of_event_;  // for those that were not asked for by name
};

}  // namespace perfregion
