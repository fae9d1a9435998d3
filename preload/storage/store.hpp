// This process's file in the recording: mapped, and grown a chunk at a time.
#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "common/base/text.hpp"
#include "common/recording/layout.hpp"
#include "common/recording/live.hpp"
#include "preload/support/lock.hpp"

namespace perfregion {

template <class T>
struct Stored {
    T* record;
    uint64_t offset;
};

// Makes a record visible to readers, once it is filled in.
inline void publish(layout::Record& record, layout::Kind kind) {
    std::atomic_thread_fence(std::memory_order_release);
    record.kind = kind;
}

// For the header's counters, which all threads share.
inline void tally(uint64_t& counter) { __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED); }

// All zeros is a store with no file.
class Store {
public:
    // These make a file that starts as `header`, and return 0 or an errno. They hold the set-up lock, and
    // are called in the first root. A live file goes on in the run's directory once it is too large.
    int create_live(const Run& run, const layout::ProcessHeader& header, Need need);
    int create_in_directory(const Run& run, const layout::ProcessHeader& header);

    // So that so many bytes of records need no system call.
    void reserve(size_t bytes);

    layout::ProcessHeader* header() const { return header_; }
    std::string_view file_name() const { return name_.view(); }
    // Whether the end of the file is in the live folder.
    bool is_live() const { return is_live_; }
    // Opens the part that has the end. Call it in the first root.
    sys::File reopen() const;

    // Waits until the file system has all that was written, as another host needs. False if it has not.
    bool write_back() const;

    // A zeroed record whose pages are faulted in and have disk behind them, or null.
    template <class T>
    Stored<T> allocate(size_t tail_bytes = 0) {
        const Stored<layout::Record> stored = allocate_bytes(sizeof(T) + tail_bytes);
        return {static_cast<T*>(stored.record), stored.offset};
    }

    uint64_t nodes() const { return nodes_.load(std::memory_order_relaxed); }
    bool is_full_of_nodes() const { return nodes() >= layout::kMaxNodes; }
    void count_node() { nodes_.fetch_add(1, std::memory_order_relaxed); }

    // Takes bytes from what the series may use.
    bool may_add_to_series(size_t bytes);

private:
    Stored<layout::Record> allocate_bytes(size_t size);
    int create(const Path& folder, const layout::ProcessHeader& header, Need need);
    // Fails with EEXIST if `fd_` still serves.
    sys::File open_unless_kept() const;
    int grow(size_t needed);
    int add_chunk_between(int fd, size_t least, size_t wanted);
    int spill(size_t least, size_t wanted);
    int add_chunk(int fd, size_t size);

    Lock lock_;
    layout::ProcessHeader* header_;
    char* chunk_;
    uint64_t chunk_start_;
    uint64_t file_size_;
    std::atomic<uint64_t> nodes_;
    uint32_t refusals_;
    std::atomic<uint64_t> series_bytes_;
    bool is_live_;
    int fd_;  // of the part that has the end
    const Run* run_;
    Text<48> name_;
};

}  // namespace perfregion
