#include "common/recording/live.hpp"

#include <sys/file.h>
#include <sys/statfs.h>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"

namespace perfregion {

bool live_file_may_grow(int fd, uint64_t size, uint64_t more, Need need) {
    constexpr uint64_t kAmpleBytes = uint64_t{1} << 30;
    constexpr uint64_t kAmpleFiles = 1 << 16;
    constexpr uint64_t kFilesThatMustFit = 8;
    struct statfs mount {};
    if (sys::call(SYS_fstatfs, fd, &mount) != 0) return need == Need::last_resort;
    const auto to_leave = [need](uint64_t capacity, uint64_t ample) {
        return need == Need::ordinary ? std::min(capacity / 4 * 3, ample) : std::min(capacity, ample) / 4;
    };
    if (mount.f_ffree < to_leave(mount.f_files, kAmpleFiles)) return false;
    if (mount.f_blocks == 0) return true;  // no limit
    const uint64_t free = mount.f_bavail * mount.f_bsize;
    if (need == Need::ordinary && size + more > free / kFilesThatMustFit) return false;
    return free >= more + to_leave(mount.f_blocks * mount.f_bsize, kAmpleBytes);
}

sys::File open_live_folder(const ManifestHead& head) {
    const Text<64> parent_path = live_parent_of(head.run);
    std::string_view secret = head.live.view();
    if (!secret.starts_with(Text<64>(parent_path, '/').view())) return sys::File(-EINVAL);
    secret.remove_prefix(parent_path.view().size() + 1);
    if (!parse_unsigned(secret, 16)) return sys::File(-EINVAL);

    const sys::File parent(parent_path.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW);
    if (!parent) return sys::File(-parent.error());
    const uid_t owner = status_of(parent).st_uid;
    if (owner != head.owner && owner != sys::call(SYS_geteuid)) return sys::File(-EPERM);
    return open_in(parent.fd(), secret.data(), kOpenFolder | O_NOFOLLOW);
}

void remove_live_folder(const ManifestHead& head, Leftovers leftovers) {
    const sys::File folder = open_live_folder(head);
    if (!folder || sys::call(SYS_flock, folder.fd(), LOCK_EX | LOCK_NB) != 0) return;
    if (leftovers == Leftovers::discard) {
        for_each_entry(folder, [&](const char* name) { sys::call(SYS_unlinkat, folder.fd(), name, 0); });
    }
    if (sys::call_at(SYS_unlinkat, head.live.c_str(), AT_REMOVEDIR) != 0) return;
    sys::call_at(SYS_unlinkat, live_parent_of(head.run).c_str(), AT_REMOVEDIR);
}

}  // namespace perfregion
