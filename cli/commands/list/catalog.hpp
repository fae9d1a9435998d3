// Every event and set that has a name here, and whether it can be counted.
#pragma once
#include <string>
#include <vector>

#include "cli/commands/list/exercise.hpp"

namespace perfregion {

inline constexpr const char* kSetsSection = "Sets";
inline constexpr const char* kWhyDead =
    "opens and never counts, even on work that is sure to cause it, as when a hypervisor filters the event "
    "out; choose another, or use bare metal or a VM with the whole PMU";

struct CatalogEntry {
    const char* section;
    std::string name;
    std::string description;
};

// In the order of their sections. A name stands once, in the first section that has it.
std::vector<CatalogEntry> event_catalog();

struct Countability {
    bool works = false;
    std::string remark;  // why it does not work; or what it lacks, if it does
    std::string codes;   // TYPE:CONFIG on each core type; for a set, NAME=CODE of each member
    Response response = Response::untried;  // of a hardware event
    std::string members = {};               // those of a set that work
};

// Asks the kernel, and tries a hardware event on real work.
// A set works if an event does that is there for more than the ratios.
Countability countability_of(const std::string& name);

}  // namespace perfregion
