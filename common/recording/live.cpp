#include "common/recording/live.hpp"

#include <sys/file.h>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"

namespace perfregion {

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
    if (sys::call(SYS_unlinkat, AT_FDCWD, head.live.c_str(), AT_REMOVEDIR) != 0) return;
    sys::call(SYS_unlinkat, AT_FDCWD, live_parent_of(head.run).c_str(), AT_REMOVEDIR);
}

}  // namespace perfregion
