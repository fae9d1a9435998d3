// With --all-threads, calls that are open on two threads at once both count the same work.
#pragma once
#include <optional>
#include <set>
#include <string>

#include "cli/recording/manifest.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

class OverlapCollector {
public:
    void add(const recorded::Process& process);

    std::optional<Warning> warning() const;

private:
    std::set<std::string> names_;  // of the regions during which another thread ran a marker
};

}  // namespace perfregion
