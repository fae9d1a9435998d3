#include "common/recording/folder.hpp"

#include <sys/file.h>

#include <ctime>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/hot_file.hpp"
#include "common/recording/live.hpp"
#include "common/recording/manifest.hpp"

namespace perfregion {
namespace {

int move_file(const sys::File& from, const sys::File& to, const char* name) {
    if (struct stat taken{}; sys::call(SYS_newfstatat, to.fd(), name, &taken, AT_SYMLINK_NOFOLLOW) == 0) {
        return EEXIST;
    }
    const long result = sys::call(SYS_renameat, from.fd(), name, to.fd(), name);
    if (result != -EXDEV) return static_cast<int>(-result);
    // The folder is a mount point, as a container's volume is.
    const sys::File source = open_in(from.fd(), name, O_RDONLY | kOpenCautiously);
    const int error = source ? copy_into(to, name, source, status_of(source).st_size) : source.error();
    return error != 0 ? error : static_cast<int>(-sys::call(SYS_unlinkat, from.fd(), name, 0));
}

int copy_bytes(const sys::File& target, const sys::File& source, uint64_t size) {
    if (size > file_size_limit()) return EFBIG;
    for (uint64_t offset = 0; offset < size;) {
        const long sent = sys::call(SYS_sendfile, target.fd(), source.fd(), &offset, size - offset);
        if (sent <= 0 && sent != -EINTR) return sent == 0 ? EIO : static_cast<int>(-sent);
    }
    return 0;
}

}  // namespace

FolderLock::FolderLock(const sys::File& folder) : folder_(folder) {
    constexpr int kPatienceMilliseconds = 10'000;
    constexpr timespec kMillisecond{0, 1'000'000};
    // A file system without locks gives another error, and is used without them.
    for (int waited = 0;
         !timed_out_ && sys::call(SYS_flock, folder.fd(), LOCK_EX | LOCK_NB) == -EWOULDBLOCK;) {
        sys::call(SYS_nanosleep, &kMillisecond, nullptr);
        timed_out_ = ++waited == kPatienceMilliseconds;
    }
}

// Closing is not enough: another thread may have forked meanwhile.
FolderLock::~FolderLock() { sys::call(SYS_flock, folder_.fd(), LOCK_UN); }

std::optional<layout::ProcessHeader> read_process_header(const sys::File& file) {
    layout::ProcessHeader header{};
    read_start(file, {reinterpret_cast<char*>(&header), sizeof header});
    if (header.magic != layout::kMagic) return std::nullopt;
    return header;
}

bool is_data_file(const sys::File& folder, const char* name) {
    if (std::string_view(name).ends_with(kUnfinishedSuffix)) return true;
    if (std::string_view(name).ends_with(kHotSuffix)) {
        char start[kHotSignature.size()];
        return read_start(open_in(folder.fd(), name, O_RDONLY | kOpenCautiously), start) == kHotSignature;
    }
    return std::string_view(name).ends_with(layout::kProcessSuffix) &&
           read_process_header(open_in(folder.fd(), name, O_RDONLY | kOpenCautiously));
}

int copy_into(const sys::File& folder, const char* name, const sys::File& source, uint64_t size) {
    const Text<320> unfinished(name, kUnfinishedSuffix);
    const sys::File target =
        open_in(folder.fd(), unfinished.c_str(), O_WRONLY | O_CREAT | O_TRUNC | kOpenCautiously, 0666);
    if (!target) return target.error();
    int error = copy_bytes(target, source, size);
    if (error == 0) {
        error =
            static_cast<int>(-sys::call(SYS_renameat, folder.fd(), unfinished.c_str(), folder.fd(), name));
    }
    if (error != 0) sys::call(SYS_unlinkat, folder.fd(), unfinished.c_str(), 0);
    return error;
}

namespace {

int move_one_run(const sys::File& from, const sys::File& to);

// Moves the recording in the folder `name`, which stays.
int move_inner_run(const sys::File& inner, const sys::File& to, const char* name) {
    sys::call(SYS_mkdirat, to.fd(), name, status_of(inner).st_mode & 07777);
    const sys::File target = open_in(to.fd(), name, kOpenFolder | O_NOFOLLOW);
    return target ? move_one_run(inner, target) : target.error();
}

// Calls visit(name, rank) for each rank's recording, and removes the marks and all that is then empty.
template <class Visit>
[[gnu::noinline]] void empty_ranks(const sys::File& folder, const char* ranks_name, Visit visit) {
    const sys::File ranks = open_in(folder.fd(), ranks_name, kOpenFolder | O_NOFOLLOW);
    if (!ranks) return;
    for_each_entry(ranks, [&](const char* name) {
        if (std::string_view(name).ends_with(kMarkSuffix)) sys::call(SYS_unlinkat, ranks.fd(), name, 0);
        const sys::File rank = open_in(ranks.fd(), name, kOpenFolder | O_NOFOLLOW);
        if (read_manifest_head(rank)) visit(name, rank);
        sys::call(SYS_unlinkat, ranks.fd(), name, AT_REMOVEDIR);
    });
    sys::call(SYS_unlinkat, folder.fd(), ranks_name, AT_REMOVEDIR);
}

// They all leave their place in one step, or a rank of the next job could claim a folder that was just
// emptied.
[[gnu::noinline]] int move_ranks(const sys::File& from, const sys::File& to) {
    const auto head = read_manifest_head(from);
    if (!head) return 0;
    const auto name = ranks_folder_name(head->run);
    long result = sys::call(SYS_faccessat, from.fd(), name.c_str(), F_OK);
    if (result == 0) result = sys::call(SYS_renameat, from.fd(), name.c_str(), to.fd(), name.c_str());
    if (result != -EXDEV) return result == -ENOENT ? 0 : static_cast<int>(-result);

    const Text<48> leaving(name, ".leaving");
    sys::call(SYS_mkdirat, to.fd(), name.c_str(), 0777);
    const sys::File target = open_in(to.fd(), name.c_str(), kOpenFolder | O_NOFOLLOW);
    if (!target) return target.error();
    int error =
        static_cast<int>(-sys::call(SYS_renameat, from.fd(), name.c_str(), from.fd(), leaving.c_str()));
    empty_ranks(from, leaving.c_str(), [&](const char* number, const sys::File& rank) {
        if (error == 0) error = move_inner_run(rank, target, number);
    });
    if (error != 0) sys::call(SYS_renameat, from.fd(), leaving.c_str(), from.fd(), name.c_str());
    return error;
}

int move_one_run(const sys::File& from, const sys::File& to) {
    int error = move_ranks(from, to);
    for_each_entry(from, [&](const char* name) {
        const bool is_next_manifest = std::string_view(name).starts_with(kManifestName);
        if (error == 0 && !is_next_manifest && is_data_file(from, name)) error = move_file(from, to, name);
    });
    return error != 0 ? error : move_file(from, to, kManifestName);
}

void remove_one_run(const sys::File& folder) {
    const auto head = read_manifest_head(folder);
    if (!head) return;
    empty_ranks(folder, ranks_folder_name(head->run).c_str(),
                [](const char*, const sys::File& rank) { remove_one_run(rank); });
    for_each_entry(folder, [&](const char* name) {
        if (is_data_file(folder, name)) sys::call(SYS_unlinkat, folder.fd(), name, 0);
    });
    remove_live_folder(*head, Leftovers::discard);
    sys::call(SYS_unlinkat, folder.fd(), kManifestName, 0);
}

// Calls visit(name, later_run) for each, and then removes its folder, unless something is left in it.
template <class Visit>
[[gnu::noinline]] void empty_later_runs(const sys::File& folder, Visit visit) {
    const auto head = read_manifest_head(folder);
    if (!head) return;
    for_each_entry(folder, [&](const char* name) {
        const std::string_view text = name;
        const auto number = parse_unsigned(after_chars(text, text.rfind('-') + 1));
        if (!number || later_run_name(head->run, *number).view() != text) return;
        const sys::File later = open_in(folder.fd(), name, kOpenFolder | O_NOFOLLOW);
        if (!read_manifest_head(later)) return;
        visit(name, later);
        sys::call(SYS_unlinkat, folder.fd(), name, AT_REMOVEDIR);
    });
}

}  // namespace

int move_recording(const sys::File& from, const sys::File& to) {
    int error = 0;
    empty_later_runs(from, [&](const char* name, const sys::File& later) {
        if (error == 0) error = move_inner_run(later, to, name);
    });
    return error != 0 ? error : move_one_run(from, to);
}

void remove_recording(const sys::File& folder) {
    empty_later_runs(folder, [](const char*, const sys::File& later) { remove_one_run(later); });
    remove_one_run(folder);
}

}  // namespace perfregion
