// The threads of this process at one moment.
#pragma once
#include <cstddef>
#include <span>

namespace perfregion {

// Too large for a stack of the program's.
class ThreadList {
public:
    ThreadList();

    // 0, or an errno.
    int error() const { return error_; }
    std::span<const int> ids() const { return {ids_, size_}; }
    bool has_all_of(const ThreadList& other) const;

private:
    static constexpr size_t kMostThreads = 4096;

    int error_ = 0;
    size_t size_ = 0;
    int ids_[kMostThreads]{};  // in order
};

}  // namespace perfregion
