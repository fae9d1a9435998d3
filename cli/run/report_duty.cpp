#include "cli/run/report_duty.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/folder.hpp"

namespace perfregion {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatienceForPeers = 1s;
constexpr auto kPatienceForReport = 10s;
constexpr auto kTimeToNoticeAnExit = 250ms;

constexpr std::string_view kEndedMark = "ended-";
constexpr std::string_view kReporterMark = "reporter-";
constexpr std::string_view kReportedMark = "reported";
constexpr std::string_view kFailedMark = "failed";
constexpr std::string_view kFirstFailureLeftMark = "left";

struct Progress {
    uint64_t started = 0;
    uint64_t ended = 0;
    bool is_reported = false;
    bool first_failure_left = false;

    bool is_complete(uint32_t size) const { return ended >= (size != 0 ? size : started); }
};

// Returns 0 or an errno; EEXIST for all but the first to leave it.
int leave_mark(const std::filesystem::path& ranks, std::string_view name) {
    return sys::File((ranks / name).concat(kMarkSuffix).c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666).error();
}

// A host may cache a listing, but not past opening the folder or making a file in it.
Progress progress_in(const std::filesystem::path& ranks) {
    Progress progress;
    for_each_entry(sys::File(ranks.c_str(), kOpenFolder), [&](std::string_view name) {
        if (parse_unsigned(name)) ++progress.started;
        if (name.starts_with(kEndedMark)) ++progress.ended;
        if (name.starts_with(kReportedMark)) progress.is_reported = true;
        if (name.starts_with(kFirstFailureLeftMark)) progress.first_failure_left = true;
    });
    return progress;
}

template <class Condition>
Progress wait_until(const std::filesystem::path& ranks, std::chrono::seconds patience, Condition is_met) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (auto pause = 2ms;; pause = std::min(2 * pause, 100ms)) {
        const Progress progress = progress_in(ranks);
        if (is_met(progress) || std::chrono::steady_clock::now() >= deadline) return progress;
        std::this_thread::sleep_for(pause);
    }
}

}  // namespace

ReportDuty::ReportDuty(const Finished& finished) {
    if (!finished.job) return;
    const Rank& rank = finished.job->rank;
    ranks_ = finished.job->ranks;
    // A batch script has no peers to wait for.
    const bool is_alone = rank.presumed && wait_until(ranks_, kPatienceForPeers, [](auto now) {
                                               return now.started > 1;
                                           }).started <= 1;
    size_ = rank.size;
    if (!is_alone && finished.wait_status != 0)
        failure_ = leave_mark(ranks_, kFailedMark) == EEXIST ? Failure::later : Failure::first;
    leave_mark(ranks_, fmt::format("{}{}", kEndedMark, rank.number));
    if (is_alone) return;

    const Progress progress = progress_in(ranks_);
    const bool is_complete = progress.is_complete(size_);
    // Where the size is not known, more ranks may follow a report, and then there is another.
    const std::string reporter = fmt::format("{}{}", kReporterMark, progress.ended);
    is_ours_ = is_complete && leave_mark(ranks_, reporter) != EEXIST;
    if (!is_complete && (failure_ == Failure::first || progress.ended >= progress.started)) {
        note_ = fmt::format(
            "perfregion, rank {}: {} of {} ranks have ended, and the last prints the report; if none "
            "does, run `perfregion report {}`",
            rank.number, progress.ended, std::max<uint64_t>(rank.size, progress.started),
            finished.recording.string());
    }
}

ReportDuty::~ReportDuty() {
    if (is_ours_ && !ranks_.empty()) leave_mark(ranks_, kReportedMark);
    if (failure_ == Failure::first) {
        const auto is_complete = [this](Progress now) { return now.is_complete(size_); };
        if (is_complete(wait_until(ranks_, kPatienceForPeers, is_complete)))
            wait_until(ranks_, kPatienceForReport, [](auto now) { return now.is_reported; });
        leave_mark(ranks_, kFirstFailureLeftMark);
    } else if (failure_ == Failure::later) {
        wait_until(ranks_, 2 * kPatienceForPeers + kPatienceForReport,
                   [](auto now) { return now.first_failure_left; });
        std::this_thread::sleep_for(kTimeToNoticeAnExit);
    }
}

}  // namespace perfregion
