#include "cli/recording/folders.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include "cli/recording/collect.hpp"
#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/folder.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

RunFolder open_folder(const fs::path& path, size_t recording, std::vector<Warning>& warnings) {
    RunFolder folder{path, recording, read_manifest(path), {}};
    folder.files = list_processes(path, folder.manifest, warnings);
    folder.has_ended = folder.manifest.ending.code.has_value();
    return folder;
}

std::map<uint64_t, fs::path> rank_folders_in(const RunFolder& top, std::vector<Warning>& warnings) {
    const fs::path ranks = top.path / ranks_folder_name(top.manifest.run.value_or(0)).view();
    std::map<uint64_t, fs::path> rank_folders;
    std::error_code error;
    for (fs::directory_iterator entry(ranks, error), end; !error && entry != end; entry.increment(error)) {
        if (const auto number = parse_unsigned(entry->path().filename().native()))
            rank_folders.emplace(*number, entry->path());
    }
    if (error && (top.manifest.is_job || error != std::errc::no_such_file_or_directory))
        warnings.push_back({"damaged", fmt::format("cannot list {}: {}", ranks.string(), error.message())});
    return rank_folders;
}

void add_recording(const fs::path& path, size_t recording, std::vector<RunFolder>& folders,
                   std::vector<Warning>& warnings) {
    const size_t top = folders.size();
    folders.push_back(open_folder(path, recording, warnings));
    for (const auto& [number, rank_folder] : rank_folders_in(folders[top], warnings)) {
        try {
            collect_live_files(rank_folder);
            RunFolder folder = open_folder(rank_folder, recording, warnings);
            folder.is_launched_from_afar = !folders[top].manifest.is_job;
            folder.has_ended = folder.has_ended || folders[top].has_ended;
            folders.push_back(std::move(folder));
        } catch (const std::runtime_error& error) {
            warnings.push_back({"damaged", fmt::format("rank {} is left out: {}", number, error.what())});
        }
    }
}

void settle_presumed_ranks(std::vector<RunFolder>& folders) {
    std::vector<std::optional<Rank>*> ranks;
    for (RunFolder& folder : folders) {
        ranks.push_back(&folder.manifest.rank);
        for (ProcessFile& file : folder.files) ranks.push_back(&file.rank);
    }
    std::erase_if(ranks, [](const auto* rank) { return !*rank; });
    std::set<uint64_t> jobs;
    for (const std::optional<Rank>* rank : ranks) {
        if (!(*rank)->presumed) jobs.insert((*rank)->job);
    }
    for (std::optional<Rank>* rank : ranks) {
        if (!jobs.contains((*rank)->job)) rank->reset();
    }
}

void require_addable(std::span<const RunFolder> folders) {
    std::map<uint64_t, const RunFolder*> by_run;
    for (const RunFolder& folder : folders) {
        const Manifest& manifest = folder.manifest;
        if (manifest.schedule.repeats > 1 || !manifest.schedule.passes.empty()) {
            throw std::runtime_error(fmt::format(
                "{} was recorded with --repeat or --passes, so it cannot be added to others: report "
                "on it alone, or compare with `perfregion diff`",
                folder.path.string()));
        }
        if (!manifest.run) continue;
        const RunFolder& first = *by_run.try_emplace(*manifest.run, &folder).first->second;
        const bool are_ranks = first.manifest.rank && manifest.rank;
        if (first.recording == folder.recording ||
            (are_ranks && first.manifest.rank->number != manifest.rank->number))
            continue;
        throw std::runtime_error(
            fmt::format("{} and {} hold the same run, which would count twice: name it once",
                        first.path.string(), folder.path.string()));
    }
}

void add_once(std::vector<std::string>& texts, const std::string& text) {
    if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

}  // namespace

recorded::Place RunFolder::place_of(const ProcessFile& file) const {
    if (file.rank) return {recording, file.rank->number, file.host};
    return {recording, manifest.rank ? std::optional(manifest.rank->number) : std::nullopt,
            manifest.host.value_or("")};
}

Ending RunFolder::ending() const {
    Ending known = manifest.ending;
    for (const ProcessFile& file : files) {
        if (!known.is_known()) known.code = file.run_exit_code;
    }
    return known;
}

bool RunFolder::is_starting() const {
    if (!files.empty() || manifest.live.empty() || manifest.ending.is_known()) return false;
    const sys::File live(manifest.live.c_str(), kOpenFolder);
    return live && flock(live.fd(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

std::vector<RunFolder> open_folders(std::span<const fs::path> recordings, std::vector<Warning>& warnings) {
    std::vector<RunFolder> folders;
    for (size_t i = 0; i < recordings.size(); ++i) add_recording(recordings[i], i, folders, warnings);
    if (recordings.size() > 1) require_addable(folders);
    settle_presumed_ranks(folders);
    return folders;
}

std::vector<FileInFolder> files_in_order(std::span<RunFolder> folders) {
    std::vector<FileInFolder> files;
    for (RunFolder& folder : folders) {
        for (const ProcessFile& file : folder.files) files.push_back({&folder, &file});
    }
    std::ranges::stable_sort(files, {}, [](const FileInFolder& entry) {
        const std::optional<Rank>& rank = entry.file->rank ? entry.file->rank : entry.folder->manifest.rank;
        return std::tuple(entry.file->pid != 0, entry.folder->recording, rank ? int64_t{rank->number} : -1,
                          entry.file->start_nanoseconds);
    });
    return files;
}

Manifest merged_manifest(std::span<const RunFolder> folders) {
    // A job's own manifest is that of whichever rank came first.
    const auto first =
        std::ranges::find(folders, false, [](const auto& folder) { return folder.manifest.is_job; });
    Manifest merged = (first != folders.end() ? *first : folders.front()).manifest;
    merged.run = folders.back().recording == 0 ? folders.front().manifest.run : std::nullopt;
    merged.warnings.clear();
    std::set<std::string_view> warned;
    std::vector<std::string> cpus;
    for (const RunFolder& folder : folders) {
        const Manifest& manifest = folder.manifest;
        for (const Warning& warning : manifest.warnings) {
            if (warned.insert(warning.message).second) merged.warnings.push_back(warning);
        }
        if (manifest.cpu) add_once(cpus, *manifest.cpu);
        if (&folder == std::to_address(first)) continue;
        for (const std::string& metric : manifest.metrics) add_once(merged.metrics, metric);
    }
    if (cpus.size() > 1) {
        merged.cpu = cpus.front();
        for (const std::string& cpu : std::span(cpus).subspan(1)) *merged.cpu += " + " + cpu;
        merged.warnings.push_back(
            {"mixed",
             fmt::format("the counts of different CPUs are added up ({}), though an event need not mean "
                         "the same on each: compare them with --per-process",
                         *merged.cpu)});
    }
    return merged;
}

}  // namespace perfregion
