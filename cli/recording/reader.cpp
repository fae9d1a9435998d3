#include "cli/recording/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

#include "cli/recording/live_memory.hpp"
#include "cli/recording/mapped_file.hpp"
#include "cli/recording/process_parser.hpp"
#include "common/base/files.hpp"
#include "common/recording/manifest.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

using Access = MappedFile::Access;

struct FileStart {
    layout::ProcessHeader header;
    layout::RankRecord rank;
};

void add_names(const fs::path& folder, std::set<std::string>& names, std::vector<Warning>& warnings) {
    if (folder.empty()) return;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (entry->path().extension() == layout::kProcessSuffix) names.insert(entry->path().filename());
    }
    if (error && error != std::errc::no_such_file_or_directory)
        warnings.push_back({"damaged", fmt::format("cannot list {}: {}", folder.string(), error.message())});
}

// Sets `path` to where it was found. All zeros unless it is a process file.
FileStart start_of(const std::string& name, const fs::path& directory, const fs::path& live, fs::path& path) {
    FileStart start{};
    for (const fs::path& folder : {live, directory}) {
        if (folder.empty()) continue;
        path = folder / name;
        const sys::File file(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
        if (!read_start(file, {reinterpret_cast<char*>(&start), sizeof start}).empty()) break;
    }
    return start.header.magic == layout::kMagic && start.header.format == layout::kFormat ? start
                                                                                          : FileStart{};
}

ProcessFile described(const std::string& name, const FileStart& start) {
    ProcessFile file;
    file.name = name;
    file.pid = start.header.pid;
    file.start_nanoseconds = start.header.start_nanoseconds;
    if (start.header.began_run != 0 && start.header.exited != 0) file.run_exit_code = start.header.exit_code;

    const layout::RankRecord& record = start.rank;
    const Rank rank{.number = record.number,
                    .size = record.job_size,
                    .job = record.job,
                    .presumed = record.presumed != 0};
    if (record.kind != layout::Kind::rank || !rank.is_possible()) return file;
    file.rank = rank;
    file.host.assign(record.host, strnlen(record.host, sizeof record.host));
    file.in_flux = record.in_flux != 0;
    return file;
}

bool is_from_elsewhere(const ProcessFile& file) { return file.rank && file.host != this_host().view(); }

uint64_t spilled_at(const MappedFile& file) {
    if (file.bytes().size() < sizeof(layout::ProcessHeader)) return 0;
    return load(reinterpret_cast<const layout::ProcessHeader*>(file.bytes().data())->spilled_at);
}

void add_unrecorded(layout::Unrecorded& sum, const layout::Unrecorded& more) {
    sum.calls += std::min(more.calls, UINT64_MAX - sum.calls);
    sum.causes |= more.causes;
    if (more.error != 0) sum.error = more.error;
}

Warning unrecorded_warning(const layout::Unrecorded& unrecorded) {
    using Cause = layout::Unrecorded::Cause;
    const std::string error = unrecorded.error != 0 ? fmt::format(" ({})", error_text(unrecorded.error)) : "";
    const std::pair<Cause, std::string> explanations[] = {
        {Cause::no_descriptors, "had no free file descriptor: raise `ulimit -n`"},
        {Cause::seccomp, "had a seccomp filter that forbids recording: relax it while you profile"},
        {Cause::new_root,
         "could not reach the recording from a new root directory: mount it there at the same path"},
        {Cause::other_libc, "used another C library, such as musl: build the program against glibc"},
        {Cause::failure, "could not make a file in the recording" + error +
                             ": check its permissions, the free space, `ulimit -f` and any sandbox"}};
    std::string message = fmt::format("{} {} not recorded", unrecorded.calls,
                                      unrecorded.calls == 1 ? "call was" : "calls were");
    const char* lead = ", in processes that ";
    for (const auto& [cause, explanation] : explanations) {
        if ((unrecorded.causes & cause) != 0)
            message += std::exchange(lead, "; and in those that ") + explanation;
    }
    return {"not-recorded", message};
}

// Sets `path` to where the file was found. Throws std::system_error.
std::unique_ptr<MappedFile> open_process_file(const ProcessFile& file, const fs::path& directory,
                                              const fs::path& live, fs::path& path) {
    if (!live.empty()) {
        try {
            path = live / file.name;
            auto mapped = std::make_unique<MappedFile>(path, Access::live);
            // Unless the file grew, and spilled, after it was mapped.
            const bool goes_on = spilled_at(*mapped) != 0 && spilled_at(*mapped) == mapped->bytes().size();
            if (goes_on && fs::exists(directory / file.name)) mapped->continue_in(directory / file.name);
            return mapped;
        } catch (const std::system_error&) {
            std::error_code ignored;
            if (!fs::exists(directory / file.name, ignored)) throw;
        }
    }
    path = directory / file.name;
    if (!is_from_elsewhere(file)) return std::make_unique<MappedFile>(path, Access::live);
    return std::make_unique<MappedFile>(path, file.in_flux ? Access::snapshot : Access::finished);
}

}  // namespace

Manifest read_manifest(const fs::path& directory) {
    const fs::path file = directory / kManifestName;
    try {
        return parse_manifest(MappedFile(file, Access::snapshot).bytes(), file);
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::no_such_file_or_directory &&
            error.code() != std::errc::not_a_directory)
            throw;
        throw std::runtime_error(
            fmt::format("no recording in {}: make one with `perfregion run PROGRAM`, or name the directory "
                        "that holds one",
                        directory.string()));
    }
}

// Files only ever move from the live folder into the directory, so looking in that order misses none.
std::vector<ProcessFile> list_processes(const fs::path& directory, const Manifest& manifest,
                                        std::vector<Warning>& warnings) {
    std::set<std::string> names;
    add_names(manifest.live, names, warnings);
    add_names(directory, names, warnings);
    std::vector<ProcessFile> files;
    std::optional<uint64_t> run = manifest.run;
    layout::Unrecorded unrecorded{};
    for (const std::string& name : names) {
        fs::path path;
        const FileStart start = start_of(name, directory, manifest.live, path);
        if (start.header.magic != 0 && !run) run = start.header.run;
        if (start.header.magic == 0 || start.header.run == run) {
            files.push_back(described(name, start));
            add_unrecorded(unrecorded, start.header.unrecorded);
        } else {
            warnings.push_back(
                {"other-run", fmt::format("{} belongs to another run: it is left out", path.string())});
        }
    }
    if (unrecorded.calls != 0) warnings.push_back(unrecorded_warning(unrecorded));
    return files;
}

bool is_unsettled(const ProcessFile& file, bool has_ended) {
    return file.in_flux && !has_ended && is_from_elsewhere(file);
}

std::optional<recorded::Process> read_process(const fs::path& directory, const Manifest& manifest,
                                              const ProcessFile& file, bool has_ended,
                                              std::vector<Warning>& warnings) try {
    fs::path path;
    const auto mapped = open_process_file(file, directory, manifest.live, path);
    // One rank reports on the job as soon as the others' launchers have noted how theirs ended.
    const bool is_plan_of_ended_rank = file.pid == 0 && manifest.rank && manifest.ending.is_known();
    const bool running = (mapped->has_writer() && !is_plan_of_ended_rank) || is_unsettled(file, has_ended);
    ParsedProcess parsed = parse_process(mapped->bytes(), running, [&] { mapped->release_pages(); });
    if (spilled_at(*mapped) != 0 && path.parent_path() != manifest.live)
        parsed.problem = "lacks a part, which was lost from /dev/shm or removed: regions are missing";
    if (!parsed.problem.empty()) warnings.push_back({"damaged", path.string() + " " + parsed.problem});
    return std::move(parsed.process);
} catch (const std::system_error& error) {
    warnings.push_back({"damaged", error.what()});
    return std::nullopt;
}

}  // namespace perfregion
