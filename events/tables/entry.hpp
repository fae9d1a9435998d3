// One entry of a JSON file, in our terms.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace perfregion::tables {

// A value for one of the fields in a PMU's `format` folder.
struct Term {
    std::string_view field;
    uint64_t value;

    bool operator==(const Term&) const = default;
};

struct Entry {
    bool is_of_a_core() const { return unit.empty() || unit.starts_with("cpu_"); }

    std::string name;      // in lower case, as is the next
    std::string standard;  // the event or metric of Arm's architecture that it stands for
    std::string description;
    std::string unit;  // the PMU that counts it; empty for any core's
    std::vector<Term> terms;
    std::string refusal;  // why its terms would not count what it names
    bool is_metric = false;
    bool is_for_one_core_type = false;  // though `unit` may not say which
};

}  // namespace perfregion::tables
