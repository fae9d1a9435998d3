#include "preload/support/thread_list.hpp"

#include <algorithm>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"

namespace perfregion {

ThreadList::ThreadList() {
    const sys::File folder("/proc/self/task", kOpenFolder);
    error_ = folder.error();
    if (error_ != 0) return;
    for_each_entry(folder, [this](const char* name) {
        if (size_ == kMostThreads) {
            error_ = E2BIG;
        } else {
            ids_[size_++] = static_cast<int>(parse_unsigned(name).value_or(0));
        }
    });
    // A /proc of another pid namespace has other ids, and then only a lone thread is known.
    const auto self = static_cast<int>(sys::call(SYS_gettid));
    if (size_ == 1) ids_[0] = self;
    std::sort(ids_, ids_ + size_);
    if (error_ == 0 && !std::binary_search(ids_, ids_ + size_, self)) error_ = ESRCH;
}

bool ThreadList::has_all_of(const ThreadList& other) const {
    return std::includes(ids_, ids_ + size_, other.ids_, other.ids_ + other.size_);
}

}  // namespace perfregion
