// The work of threads that reached no marker, which no region counts.
#pragma once
#include <optional>

#include "cli/recording/manifest.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

inline constexpr const char* kOtherThreadsWarning = "other-threads";

class OtherThreadsCollector {
public:
    void add(const recorded::Process& process);

    std::optional<Warning> warning() const;

private:
    size_t processes_ = 0;  // that reached a marker
    // The rest is of those in which the other threads' share is notable.
    size_t notable_processes_ = 0;
    double nanoseconds_ = 0;
    double unmarked_nanoseconds_ = 0;
    bool is_final_ = true;
};

}  // namespace perfregion
