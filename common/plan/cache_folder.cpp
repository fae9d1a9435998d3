#include "common/plan/cache_folder.hpp"

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/base/text.hpp"

namespace perfregion::plan {
namespace {

// A run's id is the time at which it began, in nanoseconds.
constexpr uint64_t kDay = uint64_t{24} * 3600 * 1'000'000'000;

sys::File open_users_folder(IfMissing if_missing) {
    const long user = sys::call(SYS_geteuid);
    const Text<64> path("/tmp/perfregion-plans-", user);
    if (if_missing == IfMissing::make) sys::call(SYS_mkdirat, AT_FDCWD, path.c_str(), 0700);
    const long folder = sys::call(SYS_openat, AT_FDCWD, path.c_str(), kOpenFolder | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return sys::File(folder);
    struct stat status {};
    sys::call(SYS_fstat, folder, &status);
    if (status.st_uid == user && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return sys::File(folder);
    sys::call(SYS_close, folder);
    return sys::File(-EPERM);
}

void remove_in(const sys::File& parent, const char* name) {
    const sys::File folder = open_in(parent.fd(), name, kOpenFolder | O_NOFOLLOW);
    if (!folder) return;
    for_each_entry(folder, [&](const char* entry) { sys::call(SYS_unlinkat, folder.fd(), entry, 0); });
    sys::call(SYS_unlinkat, parent.fd(), name, AT_REMOVEDIR);
}

}  // namespace

sys::File open_cache(uint64_t run, IfMissing if_missing) {
    const sys::File parent = open_users_folder(if_missing);
    if (!parent) return sys::File(-parent.error());
    const Text<32> name(Hex{run});
    if (if_missing == IfMissing::make && sys::call(SYS_mkdirat, parent.fd(), name.c_str(), 0700) == 0) {
        for_each_entry(parent, [&](const char* other) {
            if (parse_unsigned(other, 16).value_or(run) + kDay < run) remove_in(parent, other);
        });
    }
    return open_in(parent.fd(), name.c_str(), kOpenFolder | O_NOFOLLOW);
}

void remove_cache(uint64_t run) {
    if (const sys::File parent = open_users_folder(IfMissing::fail))
        remove_in(parent, Text<32>(Hex{run}).c_str());
}

}  // namespace perfregion::plan
