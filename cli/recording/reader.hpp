// Reads a recording's directory, one process at a time.
#pragma once
#include <filesystem>
#include <vector>

#include "cli/recording/manifest.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

// What the start of a process's file says. All zeros if it has none; that is told when it is read.
struct ProcessFile {
    std::string name;
    int32_t pid = 0;  // 0 in the launcher's plan
    uint64_t start_nanoseconds = 0;
    std::optional<int> run_exit_code;  // if it began its run, and has exited
    std::optional<Rank> rank;
    std::string host;      // of a rank
    bool in_flux = false;  // see layout::RankRecord
};

// Throws std::runtime_error if `directory` holds no recording that can be read.
Manifest read_manifest(const std::filesystem::path& directory);

// These add what was wrong with the files to `warnings`.
std::vector<ProcessFile> list_processes(const std::filesystem::path& directory, const Manifest& manifest,
                                        std::vector<Warning>& warnings);
// `has_ended` says that a launcher saw the whole job end, which is all that is known of other hosts.
std::optional<recorded::Process> read_process(const std::filesystem::path& directory,
                                              const Manifest& manifest, const ProcessFile& file,
                                              bool has_ended, std::vector<Warning>& warnings);

// Whether the file was written on another host, where it may still be changing.
bool is_unsettled(const ProcessFile& file, bool has_ended);

}  // namespace perfregion
