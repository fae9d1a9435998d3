#include "preload/storage/store.hpp"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statfs.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/recording/run.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/descriptors.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/simulation.hpp"

namespace perfregion {
namespace {

constexpr size_t kSmallestChunk = size_t{64} << 10;  // a whole number of pages everywhere
constexpr size_t kLargestChunk = size_t{8} << 20;
constexpr uint32_t kRefusalsBetweenTries = 1024;  // a full disk is slow to say so
constexpr size_t kSmallestPage = 4096;

// Takes the disk space now, so that a full disk is an error here and not SIGBUS later.
int take_space(int fd, uint64_t offset, size_t size) {
    if (sys::forbidden[SYS_prlimit64]) return EPERM;
    if (offset + size > file_size_limit()) return EFBIG;

    const long result = sys::call(SYS_fallocate, fd, 0, offset, size);
    if (result != -EOPNOTSUPP && result != -EINTR && result != -EPERM) return static_cast<int>(-result);
    static const char zeros[kSmallestPage]{};
    for (size_t done = 0; done < size; done += sizeof zeros) {
        const long written = sys::call(SYS_pwrite64, fd, zeros, sizeof zeros, offset + done);
        if (written != sizeof zeros) return written < 0 ? static_cast<int>(-written) : ENOSPC;
    }
    return 0;
}

// A series must leave room for the totals, and for the program's own files.
uint64_t half_the_free_space(int fd) {
    struct statfs disk {};
    if (sys::call(SYS_fstatfs, fd, &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
    return disk.f_bavail * static_cast<uint64_t>(disk.f_bsize) / 2 + 1;
}

}  // namespace

int Store::add_chunk(int fd, size_t size) {
    if (const int error = take_space(fd, file_size_, size)) return error;
    const long chunk = sys::call(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, file_size_);
    if (sys::failed(chunk)) return static_cast<int>(-chunk);
    sys::call(SYS_madvise, chunk, size, MADV_DONTFORK);
    if (header_ != nullptr && header_->used < file_size_) {
        reinterpret_cast<layout::Record*>(chunk_ + (header_->used - chunk_start_))->size =
            static_cast<uint32_t>(file_size_ - header_->used);
    }
    chunk_ = reinterpret_cast<char*>(chunk);
    chunk_start_ = file_size_;
    file_size_ += size;
    return 0;
}

int Store::create_live(const Run& run, const layout::ProcessHeader& header, Need need) {
    run_ = &run;
    is_live_ = true;
    return run.live.empty() ? ENOENT : create(run.live, header, need);
}

int Store::create_in_directory(const Run& run, const layout::ProcessHeader& header) {
    run_ = &run;
    is_live_ = false;
    return create(run.directory, header, Need::ordinary);
}

int Store::create(const Path& folder, const layout::ProcessHeader& header, Need need) {
    // Process ids repeat.
    const Text<48> stem(header.pid, '-', Hex{fresh_run_id()});
    name_ = Text<48>(stem, layout::kProcessSuffix);
    const Path path(folder, '/', name_);
    const Path unfinished(folder, '/', stem, kUnfinishedSuffix);
    if (unfinished.overflowed()) return ENAMETOOLONG;
    {
        // The mapping keeps the lock after the descriptor is closed, and ends it at exit or exec.
        const sys::File file(unfinished.c_str(), O_RDWR | O_CREAT | O_EXCL, 0666);
        if (!file) return file.error();
        sys::call(SYS_flock, file.fd(), LOCK_SH | LOCK_NB);
        const bool has_room = !is_live_ || live_file_may_grow(file.fd(), 0, kSmallestChunk, need);
        int error = has_room ? add_chunk(file.fd(), kSmallestChunk) : ENOSPC;
        if (error == 0) {
            auto& stored = *reinterpret_cast<layout::ProcessHeader*>(chunk_) = header;
            if (!is_live_)
                stored.series_limit = std::min(header.series_limit, half_the_free_space(file.fd()));
            const sys::At to(path.c_str());
            error = static_cast<int>(-sys::call_at(SYS_renameat, unfinished.c_str(), to.folder, to.name));
        }
        if (error != 0) {
            sys::call_at(SYS_unlinkat, unfinished.c_str());
            file_size_ = 0;
            return error;
        }
    }
    header_ = reinterpret_cast<layout::ProcessHeader*>(chunk_);
    name_process_file(name_.c_str());
    // Kept for growing, since the program may lose the right to open the file.
    fd_ = descriptors::keep(sys::call_at(SYS_openat, path.c_str(), O_RDWR | O_CLOEXEC));
    return 0;
}

// By way of its folder, since a whole path would be 4 KB of the program's stack.
sys::File Store::reopen() const {
    const sys::File folder((is_live_ ? run_->live : run_->directory).c_str(), O_PATH | O_DIRECTORY);
    if (!folder) return sys::File(-folder.error());
    return open_in(folder.fd(), name_.c_str(), O_RDWR | kOpenCautiously);
}

int Store::add_chunk_between(int fd, size_t least, size_t wanted) {
    return add_chunk(fd, wanted) == 0 ? 0 : add_chunk(fd, least);
}

// What is mapped cannot move while other threads write to it, so only the rest goes to the disk.
[[gnu::noinline]] int Store::spill(size_t least, size_t wanted) {
    const InFirstRoot first_root;
    if (run_recorded_in(run_->directory.c_str()) != run_->id) return ESTALE;
    const sys::File folder(run_->directory.c_str(), O_PATH | O_DIRECTORY);
    const Text<64> unfinished(name_, kUnfinishedSuffix);
    const sys::File file = open_in(folder.fd(), unfinished.c_str(), O_RDWR | O_CREAT | O_EXCL, 0666);
    if (!file) return file.error();

    const uint64_t live_size = file_size_;
    layout::ProcessHeader start = *header_;
    start.used = start.first_record;
    start.spilled_at = live_size;
    int error = append_all(file, {reinterpret_cast<const char*>(&start), sizeof start});
    if (error == 0)
        error = static_cast<int>(
            -sys::call(SYS_renameat, folder.fd(), unfinished.c_str(), folder.fd(), name_.c_str()));
    // The live part will need room here too.
    const uint64_t room = half_the_free_space(file.fd());
    if (error == 0) error = add_chunk_between(file.fd(), least, wanted);
    if (error != 0) {
        sys::call(SYS_unlinkat, folder.fd(), unfinished.c_str(), 0);
        sys::call(SYS_unlinkat, folder.fd(), name_.c_str(), 0);
        return error;
    }
    header_->spilled_at = live_size;
    header_->series_limit = std::min(header_->series_limit, room);
    is_live_ = false;
    descriptors::replace(fd_, file);
    return 0;
}

[[gnu::noinline]] sys::File Store::open_unless_kept() const {
    if (descriptors::is_ours(fd_)) return sys::File(-EEXIST);
    const InFirstRoot first_root;
    return reopen();
}

int Store::grow(size_t needed) {
    const sys::File reopened = open_unless_kept();
    if (!reopened && reopened.error() != EEXIST) return reopened.error();
    const int fd = reopened ? reopened.fd() : fd_;

    const size_t least = round_up(needed, kSmallestChunk);
    const size_t wanted = std::max<size_t>(least, std::min<size_t>(file_size_, kLargestChunk));
    int error = 0;
    if (!is_live_ || live_file_may_grow(fd, file_size_, wanted, Need::ordinary)) {
        error = add_chunk_between(fd, least, wanted);
    } else if (spill(least, wanted) != 0) {
        // What little is left is for the totals.
        if (!live_file_may_grow(fd, file_size_, least + kLargestChunk, Need::last_resort) &&
            header_->series_limit != 0)
            header_->series_full = 1;
        error = live_file_may_grow(fd, file_size_, least, Need::last_resort) ? add_chunk(fd, least) : ENOSPC;
    }
    if (error == 0) header_->used = chunk_start_;
    return error;
}

void Store::reserve(size_t bytes) {
    const Lock::Held held(lock_);
    if (header_->used + bytes / 2 > file_size_) grow(bytes);
}

bool Store::write_back() const {
    const sys::File reopened = open_unless_kept();
    return sys::call(SYS_fdatasync, reopened ? reopened.fd() : fd_) == 0;
}

bool Store::may_add_to_series(size_t bytes) {
    return header_->series_full == 0 &&
           series_bytes_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= header_->series_limit;
}

Stored<layout::Record> Store::allocate_bytes(size_t size) {
    size = round_up(size, layout::kAlignment);
    const Lock::Held held(lock_);
    if (header_->used + size > file_size_) {
        if (refusals_ != 0 && ++refusals_ % kRefusalsBetweenTries != 0) return {};
        refusals_ = 0;
        if (const int error = grow(size)) {
            refusals_ = 1;
            header_->space_error = error;
            return {};
        }
    }
    const uint64_t offset = header_->used;
    volatile char* bytes = chunk_ + (offset - chunk_start_);
    for (size_t at = 0; at < size; at += kSmallestPage) bytes[at] = 0;
    bytes[size - 1] = 0;

    auto* record = reinterpret_cast<layout::Record*>(chunk_ + (offset - chunk_start_));
    record->size = static_cast<uint32_t>(size);
    std::atomic_thread_fence(std::memory_order_release);
    header_->used = offset + size;
    return {record, offset};
}

}  // namespace perfregion
