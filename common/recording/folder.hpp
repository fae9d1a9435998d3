// The files in a folder that are ours, and how they are locked, moved and removed.
#pragma once
#include <optional>

#include "common/base/sys.hpp"
#include "common/base/text.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

// Held while a recording changes hands. The wait is bounded, since a stopped process may hold it.
class FolderLock {
public:
    explicit FolderLock(const sys::File& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    bool timed_out() const { return timed_out_; }

private:
    const sys::File& folder_;
    bool timed_out_ = false;
};

// Nothing unless it is a process file.
std::optional<layout::ProcessHeader> read_process_header(const sys::File& file);

// Whether this is a process file or an unfinished file of ours. A name alone does not prove the first.
bool is_data_file(const sys::File& folder, const char* name);

// Copies the first `size` bytes to a file that appears whole or not at all. Returns 0 or an errno.
int copy_into(const sys::File& folder, const char* name, const sys::File& source, uint64_t size);

// The folder, inside the recording of run `first`, of a run that --repeat or --passes made after it.
inline Text<48> later_run_name(uint64_t first, uint64_t number) {
    return Text<48>("run-", Hex{first}, '-', number);
}

// The folder, inside the recording of `run`, with a recording for each rank that is named by its number.
inline Text<32> ranks_folder_name(uint64_t run) { return Text<32>("ranks-", Hex{run}); }

// Ends the name of an empty file in that folder, by which a launcher tells the others something.
inline constexpr const char* kMarkSuffix = ".mark";

// Moves the later runs, the ranks, the data files and then the manifest. Returns 0 or the first errno.
int move_recording(const sys::File& from, const sys::File& to);

// Removes the later runs, the ranks, the data files, the live folder and the manifest, if the folder is a
// recording.
void remove_recording(const sys::File& folder);

}  // namespace perfregion
