// The parts of JSON that are written by hand, since there may be millions of them.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/data/json_line.hpp"
#include "cli/formats/json_writer.hpp"
#include "cli/report/report.hpp"
#include "cli/report/series/calls.hpp"

namespace perfregion {

// Writes a call's counts as the members of an object.
class JsonCounts {
public:
    explicit JsonCounts(const Report& report);
    void write(const CallsInOrder& call, JsonLine& line) const;

private:
    const Report& report_;
    std::vector<std::string> keys_;
};

// Adds `series_dropped` and `series` to a region's entry.
void add_json_series(const Report& report, const Report::Region& region, JsonObject& entry);

}  // namespace perfregion
