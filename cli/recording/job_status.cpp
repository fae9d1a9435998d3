#include "cli/recording/job_status.hpp"
#include "common/base/system_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <tuple>

namespace perfregion {
namespace {

// From the first of each to the last.
using Ranges = std::vector<std::pair<uint32_t, uint32_t>>;

Ranges ranges_of(const std::set<uint32_t>& numbers) {
    Ranges ranges;
    for (const uint32_t number : numbers) {
        if (ranges.empty() || ranges.back().second + 1 != number) ranges.emplace_back(number, number);
        ranges.back().second = number;
    }
    return ranges;
}

Ranges gaps_in(const std::set<uint32_t>& numbers, uint32_t size) {
    Ranges gaps;
    uint32_t next = 0;
    for (const auto& [first, last] : ranges_of(numbers)) {
        if (first > next) gaps.emplace_back(next, first - 1);
        next = last + 1;
    }
    if (next < size) gaps.emplace_back(next, size - 1);
    return gaps;
}

// "rank 3", "ranks 0, 2-5"
std::string ranks_named(const Ranges& ranges) {
    constexpr size_t kMostRanges = 24;
    std::string text = ranges.size() == 1 && ranges[0].first == ranges[0].second ? "rank " : "ranks ";
    for (size_t i = 0; i < std::min(ranges.size(), kMostRanges); ++i) {
        text += fmt::format("{}{}", i == 0 ? "" : ", ", ranges[i].first);
        if (ranges[i].second != ranges[i].first) text += fmt::format("-{}", ranges[i].second);
    }
    return ranges.size() > kMostRanges ? text + " and more" : text;
}

std::string failure_text(const Ending& ending) {
    if (!ending.signal) return fmt::format("exited with status {}", ending.code.value_or(0));
    const char* name = signal_abbreviation(*ending.signal);
    return fmt::format("died of signal {}{}", *ending.signal,
                       name != nullptr ? fmt::format(" (SIG{})", name) : "");
}

// When one rank fails, the others are sent SIGTERM or SIGKILL, and that is not the cause.
int gravity_of(const Ending& ending) {
    if (!ending.is_failure()) return ending.is_known() ? 0 : 1;
    return ending.signal == SIGTERM ? 2 : ending.signal == SIGKILL ? 3 : 4;
}

}  // namespace

JobStatus::JobStatus(std::span<const RunFolder> folders) : folders_(folders) {
    for (const RunFolder& folder : folders) {
        if (folder.recording == recordings_.size()) recordings_.push_back(&folder);
        if (!folder.manifest.rank) continue;
        Entry& entry = enter(folder.recording, *folder.manifest.rank);
        entry.rank_folder = &folder;
        entry.has_counts = !folder.manifest.whole.empty();
        has_counts_ = has_counts_ || entry.has_counts;
    }
}

JobStatus::Entry& JobStatus::enter(size_t recording, const Rank& rank) {
    Job& job = jobs_[rank.job];
    job.size = std::max(job.size, rank.size);
    job.present[recording].insert(rank.number);
    return entries_[{recording, rank.number}];
}

void JobStatus::add(const RunFolder& folder, const ProcessFile& file, const recorded::Process& process) {
    if (!file.rank) return;
    Entry& entry = enter(folder.recording, *file.rank);
    const layout::ProcessHeader& header = process.header;
    entry.members.push_back(
        {header.pid, header.parent_pid, header.exited != 0 ? std::optional(header.exit_code) : std::nullopt});
    entry.has_counts = entry.has_counts || !process.threads.empty();
    entry.running = entry.running || process.running;
    entry.unsettled = entry.unsettled || is_unsettled(file, folder.has_ended);
    has_counts_ = has_counts_ || entry.has_counts;
}

// A job may be spread over recordings, one for each host; but where a rank comes twice, so does the job's id.
std::vector<JobStatus::Absence> JobStatus::absences() const {
    std::vector<Absence> absences;
    for (const auto& [id, job] : jobs_) {
        Numbers all;
        size_t sightings = 0;
        for (const auto& [recording, numbers] : job.present) {
            all.insert(numbers.begin(), numbers.end());
            sightings += numbers.size();
        }
        if (sightings == all.size()) {
            absences.push_back({job.present.begin()->first, job.size, all});
        } else {
            for (const auto& [recording, numbers] : job.present)
                absences.push_back({recording, job.size, numbers});
        }
    }
    std::erase_if(absences,
                  [](const Absence& absence) { return absence.present.size() >= absence.least_size(); });
    return absences;
}

// Without a launcher to tell, it is that of the last process that no other of the rank started.
Ending JobStatus::ending_of(const Entry& entry) {
    if (entry.rank_folder != nullptr && entry.rank_folder->manifest.pid)
        return entry.rank_folder->manifest.ending;
    std::set<int32_t> pids;
    for (const Member& member : entry.members) pids.insert(member.pid);
    Ending ending;
    for (const Member& member : entry.members) {
        if (!pids.contains(member.parent)) ending.code = member.exit_code;
    }
    return ending;
}

// The message lacks its subject.
std::optional<Warning> JobStatus::fate_of(size_t recording, const Entry& entry) const {
    const Ending ending = ending_of(entry);
    const char* figures = entry.has_counts ? "" : ", with no counts: left out of every figure";
    if (entry.unsettled) {
        return Warning{"unsettled",
                       "may still be writing on another host, so the figures may be out of date or not match "
                       "their calls: report again after the job, or on that host"};
    }
    if (ending.is_failure()) return Warning{"rank-failed", failure_text(ending) + figures};
    if (entry.running) return std::nullopt;
    if (entry.has_counts) {
        if (ending.is_known() || recordings_[recording]->ending().code == 0) return std::nullopt;
        return Warning{"rank-failed",
                       "left no exit status, as when killed: the figures are of the calls until then"};
    }
    if (!ending.is_known() && entry.rank_folder != nullptr && entry.rank_folder->manifest.pid) {
        return Warning{
            "missing-ranks",
            fmt::format("left neither counts nor an exit status: left out of every figure. While a rank "
                        "runs, or if its launcher is killed, its counts are in /dev/shm: run "
                        "`perfregion report` on {} to fetch them",
                        entry.rank_folder->manifest.host.value_or("its host"))};
    }
    if (!has_counts_) return std::nullopt;
    return Warning{"missing-ranks", "left no counts, as when no marker is reached: left out of every figure"};
}

std::string JobStatus::in_recording(size_t recording) const {
    return recordings_.size() > 1 ? " in " + recordings_[recording]->path.string() : "";
}

std::vector<Warning> JobStatus::warnings() const {
    std::map<std::tuple<size_t, std::string, std::string>, Numbers> fates;
    for (const auto& [key, entry] : entries_) {
        if (auto fate = fate_of(key.first, entry))
            fates[{key.first, fate->kind, fate->message}].insert(key.second);
    }
    std::vector<Warning> warnings;
    for (const auto& [fate, numbers] : fates) {
        const auto& [recording, kind, message] = fate;
        warnings.push_back({kind, ranks_named(ranges_of(numbers)) + in_recording(recording) + " " + message});
    }
    for (size_t recording = 0; recording < recordings_.size(); ++recording) {
        const auto jobs = std::ranges::count_if(
            jobs_, [&](const auto& job) { return job.second.present.contains(recording); });
        if (jobs < 2) continue;
        warnings.push_back(
            {"mixed", fmt::format("{} jobs ran{}, as after MPI_Comm_spawn or a second mpirun, and "
                                  "their ranks of one number are added up as one rank: to compare "
                                  "ranks, profile each job alone",
                                  jobs, in_recording(recording))});
    }
    for (const Absence& absence : absences()) {
        const Manifest& manifest = recordings_[absence.recording]->manifest;
        const char* causes =
            manifest.is_job || manifest.rank
                ? "Ranks that have not started, are not profiled, or record in another folder are missing; "
                  "if "
                  "hosts do not share the folder, name all their folders to `perfregion report`"
                : "Ranks that reach no marker are missing, and so are those on a host that lacks this "
                  "folder, the "
                  "library or our variables; for those, write `mpirun ... perfregion run PROGRAM`";
        warnings.push_back(
            {"missing-ranks",
             fmt::format("only {} of {}{} ranks recorded{}, so no figure includes {}. {}",
                         absence.present.size(), absence.size == 0 ? "at least " : "", absence.least_size(),
                         in_recording(absence.recording),
                         ranks_named(gaps_in(absence.present, absence.least_size())), causes)});
    }
    return warnings;
}

Ending JobStatus::ending() const {
    std::optional<Ending> gravest;
    const auto weigh = [&](const Ending& ending) {
        if (!gravest || gravity_of(ending) > gravity_of(*gravest)) gravest = ending;
    };
    for (const RunFolder& folder : folders_) {
        if (!folder.manifest.is_job && !folder.is_launched_from_afar) weigh(folder.ending());
    }
    for (const Absence& absence : absences()) {
        if (recordings_[absence.recording]->manifest.is_job) weigh({});
    }
    return gravest.value_or(Ending{});
}

}  // namespace perfregion
