#include "cli/live/collect.hpp"

#include <sys/file.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/live.hpp"

namespace perfregion {
namespace {

int collect(const sys::File& live, const char* name, const sys::File& recording, uint64_t run) {
    if (!std::string_view(name).ends_with(layout::kProcessSuffix)) return 0;
    const sys::File file = open_in(live.fd(), name, O_RDONLY | kOpenCautiously);
    if (!file || flock(file.fd(), LOCK_EX | LOCK_NB) != 0) return 0;
    const auto header = read_process_header(file);
    if (!header || header->run != run) return 0;
    const uint64_t size =
        std::min<uint64_t>(std::max<uint64_t>(header->used, sizeof *header), status_of(file).st_size);
    const int error = copy_into(recording, name, file, size);
    if (error == 0) unlinkat(live.fd(), name, 0);
    return error;
}

}  // namespace

int collect_live_files(const std::filesystem::path& directory) noexcept {
    const sys::File recording(directory.c_str(), kOpenFolder);
    const auto head = read_manifest_head(recording);
    if (!head) return 0;
    const sys::File live = open_live_folder(*head);
    if (!live) return 0;
    const FolderLock lock(recording);
    if (lock.timed_out() || run_recorded_in(directory.c_str()) != head->run) return 0;
    int error = 0;
    for_each_entry(live, [&](const char* name) {
        if (const int failure = collect(live, name, recording, head->run); failure != 0) error = failure;
    });
    remove_live_folder(*head, Leftovers::keep);
    return error;
}

}  // namespace perfregion
