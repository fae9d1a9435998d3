#include "preload/storage/first_root.hpp"

#include <algorithm>

#include "common/base/files.hpp"
#include "preload/support/descriptors.hpp"

namespace perfregion {
namespace {

// A forked child keeps these.
int root_descriptor;
uint64_t first_identity;

bool has_root_descriptor() { return root_descriptor > 0 && descriptors::is_ours(root_descriptor); }

// A root that is unmounted, or whose namespace has ended, loses what was mounted below it.
bool root_has_its_mounts() {
    struct stat status {};
    return sys::call(SYS_newfstatat, root_descriptor, "proc/version", &status, 0) == 0;
}

}  // namespace

void keep_first_root() {
    if (has_root_descriptor()) return;
    const uint64_t identity = root_identity();
    if (first_identity == 0) first_identity = identity;
    descriptors::release(root_descriptor);
    root_descriptor = 0;
    if (identity != first_identity || !descriptors::have_room_for(1)) return;
    root_descriptor = std::max(descriptors::keep(sys::call_at(SYS_openat, "/", kOpenFolder | O_CLOEXEC)), 0);
}

bool has_first_root() { return first_identity == 0 || root_identity() == first_identity; }

int first_root_descriptor() { return root_descriptor; }

bool has_left_first_root() { return root_identity() != first_identity; }

InFirstRoot::InFirstRoot() : before_(sys::root_folder) {
    sys::root_folder = AT_FDCWD;
    const bool has_descriptor = has_root_descriptor();
    const bool is_whole = has_descriptor && root_has_its_mounts();
    const bool has_stayed = !is_whole && root_identity() == first_identity;
    if (has_descriptor && !has_stayed) sys::root_folder = root_descriptor;
    sees_first_root_ = is_whole || has_stayed;
}

InFirstRoot::~InFirstRoot() { sys::root_folder = before_; }

bool InFirstRoot::sees_paths_of(const Run& run) const {
    // Another host's root is another, and is as good.
    return sees_first_root_ && (run.root == first_identity || run.host != host_identity());
}

}  // namespace perfregion
