#include "cli/recording/collect.hpp"

#include <sys/file.h>
#include <sys/sendfile.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/live.hpp"

namespace perfregion {
namespace {

// Fills in the start of the part that was spilled. Its header changes last, and makes it whole.
int join_parts(const sys::File& live_part, const layout::ProcessHeader& live_header,
               const sys::File& spilled) {
    layout::ProcessHeader header = live_header;
    const uint64_t end = std::exchange(header.spilled_at, 0);
    if (end > file_size_limit()) return EFBIG;
    auto offset = static_cast<off_t>(sizeof header);
    lseek(spilled.fd(), offset, SEEK_SET);
    while (static_cast<uint64_t>(offset) < end) {
        const ssize_t sent = sendfile(spilled.fd(), live_part.fd(), &offset, end - offset);
        if (sent <= 0) return sent == 0 ? EIO : errno;
    }
    return pwrite(spilled.fd(), &header, sizeof header, 0) < 0 ? errno : 0;
}

int collect(const sys::File& live, const char* name, const sys::File& recording, uint64_t run) {
    if (!std::string_view(name).ends_with(layout::kProcessSuffix)) return 0;
    const sys::File file = open_in(live.fd(), name, O_RDONLY | kOpenCautiously);
    if (!file || flock(file.fd(), LOCK_EX | LOCK_NB) != 0) return 0;
    const auto header = read_process_header(file);
    if (!header || header->run != run) return 0;
    const uint64_t size =
        std::min<uint64_t>(std::max<uint64_t>(header->used, sizeof *header), status_of(file).st_size);
    const sys::File spilled = header->spilled_at != 0
                                  ? open_in(recording.fd(), name, O_RDWR | kOpenCautiously)
                                  : sys::File(-ENOENT);
    if (!spilled && spilled.error() != ENOENT) return spilled.error();
    const int error = spilled ? join_parts(file, *header, spilled) : copy_into(recording, name, file, size);
    if (error == 0) unlinkat(live.fd(), name, 0);
    return error;
}

// Its writer has fewer rights than we have, so it may only say what a process says of hooks.
void collect_note(const sys::File& live, const char* name, const sys::File& recording, uint64_t run) {
    std::string text(size_t{64} << 10, '\0');
    const sys::File file = open_in(live.fd(), name, O_RDONLY | kOpenCautiously);
    text.resize(std::max<ssize_t>(read(file.fd(), text.data(), text.size()), 0));
    std::string_view value = text;
    const std::string_view key = take_field(value, '=');
    if (key == "matched" || key == "searched" || key == "warning")
        append_to_manifest(recording, run, key, value);
    unlinkat(live.fd(), name, 0);
}

}  // namespace

int collect_files(const sys::File& live, const sys::File& recording, uint64_t run) noexcept {
    int error = 0;
    std::set<std::string> notes;
    for_each_entry(live, [&](const char* name) {
        if (std::string_view(name).ends_with(kNoteSuffix)) notes.emplace(name);
        if (const int failure = collect(live, name, recording, run); failure != 0) error = failure;
    });
    for (const std::string& name : notes) collect_note(live, name.c_str(), recording, run);
    return error;
}

int collect_live_files(const std::filesystem::path& directory) noexcept {
    const sys::File recording(directory.c_str(), kOpenFolder);
    const auto head = read_manifest_head(recording);
    if (!head) return 0;
    const sys::File live = open_live_folder(*head);
    if (!live) return 0;
    const FolderLock lock(recording);
    if (lock.timed_out() || run_recorded_in(directory.c_str()) != head->run) return 0;
    const int error = collect_files(live, recording, head->run);
    remove_live_folder(*head, Leftovers::keep);
    return error;
}

}  // namespace perfregion
