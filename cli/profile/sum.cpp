#include "cli/profile/sum.hpp"

#include <fmt/format.h>

#include "cli/profile/aggregator.hpp"
#include "cli/profile/warnings.hpp"
#include "cli/recording/agreement.hpp"
#include "cli/recording/hot.hpp"
#include "cli/recording/job_status.hpp"

namespace perfregion {
namespace {

uint64_t earliest_start(std::span<const FileInFolder> files) {
    uint64_t earliest = 0;
    for (const FileInFolder& entry : files) {
        const uint64_t start = entry.file->start_nanoseconds;
        if (start != 0 && (earliest == 0 || start < earliest)) earliest = start;
    }
    return earliest;
}

// Each launcher that counted a rank or one of several recordings from outside adds a call.
void add_whole_processes(std::span<const RunFolder> folders, Aggregator& aggregator, Manifest& merged) {
    const bool are_several = folders.back().recording != 0;
    for (const RunFolder& folder : folders) {
        const Manifest& manifest = folder.manifest;
        if (manifest.whole.empty() || (!manifest.rank && !are_several)) continue;
        const std::filesystem::path program = manifest.command.empty() ? "" : manifest.command.front();
        aggregator.add_whole_process(
            manifest.whole, {manifest.pid.value_or(0), program.filename(), false, folder.place_of({})});
        merged.whole.clear();
        merged.intervals.clear();
        if (manifest.intervals.empty()) continue;
        merged.warnings.push_back(
            {"mixed",
             fmt::format("the intervals of {} are left out: report on it alone", folder.path.string())});
    }
}

}  // namespace

Profile sum_recordings(std::span<const std::filesystem::path> recordings, Breakdown breakdown) {
    std::vector<Warning> file_warnings;
    std::vector<RunFolder> folders = open_folders(recordings, file_warnings);
    const std::vector<FileInFolder> files = files_in_order(folders);
    Aggregator aggregator(breakdown, earliest_start(files), recordings.size() == 1 ? recordings[0] : "");
    Agreement agreement;
    JobStatus job_status(folders);
    std::map<const RunFolder*, HotByProcess> hot;
    for (const RunFolder& folder : folders) hot[&folder] = read_hot_files(folder.path, file_warnings);
    for (const auto& [folder, file] : files) {
        auto process = read_process(folder->path, folder->manifest, *file, folder->has_ended, file_warnings);
        if (!process) continue;
        process->place = folder->place_of(*file);
        if (auto own = hot[folder].extract(file->name))
            std::ranges::move(own.mapped(), std::back_inserter(process->hot));
        agreement.reconcile(*folder, *process);
        job_status.add(*folder, *file, *process);
        aggregator.add(*process);
    }
    for (const RunFolder& folder : folders) {
        for (const auto& [file, counts] : hot[&folder]) aggregator.add_hot(counts);
    }
    Manifest merged = merged_manifest(folders);
    merged.ending = job_status.ending();
    add_whole_processes(folders, aggregator, merged);

    Profile profile = std::move(aggregator).finish(std::move(merged), file_warnings);
    if (std::ranges::any_of(folders, &RunFolder::is_starting)) profile.running = true;
    if (profile.running) reword_for_running_program(profile.warnings);
    if (recordings.size() > 1) profile.recordings.assign(recordings.begin(), recordings.end());
    for (const std::vector<Warning>& warnings : {agreement.warnings(folders), job_status.warnings()})
        profile.warnings.insert(profile.warnings.begin(), warnings.begin(), warnings.end());
    return profile;
}

}  // namespace perfregion
