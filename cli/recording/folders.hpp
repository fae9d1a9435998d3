// The folders that a report is made from: the recordings that were named, and those of their ranks.
#pragma once
#include <filesystem>
#include <span>
#include <vector>

#include "cli/recording/reader.hpp"

namespace perfregion {

struct RunFolder {
    std::filesystem::path path;
    size_t recording = 0;
    Manifest manifest;
    std::vector<ProcessFile> files;
    bool is_launched_from_afar = false;  // a rank under a launcher on another host, which tells how it ended
    bool has_ended = false;              // a launcher saw all of it end

    recorded::Place place_of(const ProcessFile& file) const;
    // Of the program that its launcher, or else a bare LD_PRELOAD, was given.
    Ending ending() const;
    // Whether its launcher is alive, and had not written the plan when the files were listed.
    bool is_starting() const;
};

struct FileInFolder {
    RunFolder* folder;
    const ProcessFile* file;
};

// Each recording, followed by its ranks. No rank that is left in them is merely presumed.
// Throws std::runtime_error if one is no recording, or if they cannot be added up.
std::vector<RunFolder> open_folders(std::span<const std::filesystem::path> recordings,
                                    std::vector<Warning>& warnings);

// The launchers' plans, and then the processes by recording, rank and start.
std::vector<FileInFolder> files_in_order(std::span<RunFolder> folders);

// What the folders say together, but for how they ended.
Manifest merged_manifest(std::span<const RunFolder> folders);

}  // namespace perfregion
