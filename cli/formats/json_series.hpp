// The parts of JSON that are written by hand, since there may be millions of them.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/json_line.hpp"
#include "cli/formats/output.hpp"
#include "cli/profile/profile.hpp"
#include "cli/report/series/calls.hpp"

namespace perfregion {

// With its quotes; valid whatever the bytes.
std::string json_string(std::string_view text);

// Writes a call's counts as the members of an object.
class JsonCounts {
public:
    explicit JsonCounts(const Profile& profile);
    void write(const CallsInOrder& call, JsonLine& line) const;

private:
    const Profile& profile_;
    std::vector<std::string> keys_;
};

// Writes a region's members `series_dropped` and `series`, each after a comma.
void write_json_series(const Profile& profile, const Region& region, Output& out);

}  // namespace perfregion
