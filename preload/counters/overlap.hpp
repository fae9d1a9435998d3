// For --all-threads. Where calls of two threads overlap, one of them has a marker of the other inside it.
#pragma once
#include <atomic>
#include <cstdint>

#include "common/base/sys.hpp"

namespace perfregion::overlap {

inline constinit std::atomic<uint64_t> markers_of_process{0};
PERFREGION_THREAD_LOCAL inline std::atomic<uint64_t> markers_of_thread{0};

inline void count_marker() {
    ++markers_of_process;
    ++markers_of_thread;
}

inline uint64_t markers_of_other_threads() {
    while (true) {
        const uint64_t own = markers_of_thread;
        const uint64_t all = markers_of_process;
        const bool was_interrupted = own != markers_of_thread;  // by a signal handler with markers
        if (!was_interrupted) return all - own;
    }
}

}  // namespace perfregion::overlap
