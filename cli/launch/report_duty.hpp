// Which of a job's launchers prints the report: the last to end. They tell each other by leaving marks.
#pragma once
#include <string>

#include "cli/launch/launch.hpp"

namespace perfregion {

class ReportDuty {
public:
    // The launcher of a rank that failed waits a moment for the report, since its exit may end the job.
    explicit ReportDuty(const Finished& finished);
    ReportDuty(const ReportDuty&) = delete;
    ReportDuty& operator=(const ReportDuty&) = delete;
    // Tells those who wait that the report is out.
    ~ReportDuty();

    bool is_ours() const { return is_ours_; }
    // What to say in its place, if there may never be one.
    const std::string& note() const { return note_; }

private:
    std::filesystem::path ranks_;  // empty for a launcher that has no peers
    bool is_ours_ = true;
    std::string note_;
};

}  // namespace perfregion
