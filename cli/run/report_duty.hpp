// Which of a job's launchers prints the report: the last to end. They tell each other by leaving marks.
#pragma once
#include <string>

#include "cli/run/launch.hpp"

namespace perfregion {

class ReportDuty {
public:
    explicit ReportDuty(const Finished& finished);
    ReportDuty(const ReportDuty&) = delete;
    ReportDuty& operator=(const ReportDuty&) = delete;
    // Tells the others if the report is out. A rank that failed then waits, since its exit may end the job:
    // the first for the report, and later ones for the first, whose status is to be the job's.
    ~ReportDuty();

    bool is_ours() const { return is_ours_; }
    // What to say in its place, if there may never be one.
    const std::string& note() const { return note_; }

private:
    enum class Failure { none, first, later };

    std::filesystem::path ranks_;  // empty for a launcher that has no peers
    uint32_t size_ = 0;
    Failure failure_ = Failure::none;
    bool is_ours_ = true;
    std::string note_;
};

}  // namespace perfregion
