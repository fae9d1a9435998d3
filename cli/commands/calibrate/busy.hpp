// Processes that do nothing but keep CPUs busy.
#pragma once
#include <sys/types.h>

#include <cstddef>
#include <vector>

namespace perfregion::calibrate {

// They end with this object, or with this process.
class BusyProcesses {
public:
    // Starts as many of `count` as it can.
    explicit BusyProcesses(size_t count);
    BusyProcesses(const BusyProcesses&) = delete;
    BusyProcesses& operator=(const BusyProcesses&) = delete;
    ~BusyProcesses();

    size_t size() const { return children_.size(); }

private:
    std::vector<pid_t> children_;
};

}  // namespace perfregion::calibrate
