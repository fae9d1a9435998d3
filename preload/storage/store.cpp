#include "preload/storage/store.hpp"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statfs.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/recording/run.hpp"
#include "preload/support/descriptors.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {
namespace {

constexpr size_t kSmallestChunk = size_t{64} << 10;  // a whole number of pages everywhere
constexpr size_t kLargestChunk = size_t{8} << 20;
constexpr uint32_t kRefusalsBetweenTries = 1024;  // a full disk is slow to say so
constexpr size_t kSmallestPage = 4096;

// Takes the disk space now, so that a full disk is an error here and not SIGBUS later.
int reserve(int fd, uint64_t offset, size_t size) {
    if (offset + size > file_size_limit()) return EFBIG;

    const long result = sys::call(SYS_fallocate, fd, 0, offset, size);
    if (result != -EOPNOTSUPP && result != -EINTR) return static_cast<int>(-result);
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
    if (const int error = reserve(fd, file_size_, size)) return error;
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

int Store::create(const Path& directory, const layout::ProcessHeader& header) {
    // Process ids repeat.
    Path unfinished(directory, '/', header.pid, '-', Hex{fresh_run_id()});
    path_ = Path(unfinished, layout::kProcessSuffix);
    unfinished.append(kUnfinishedSuffix);
    if (path_.overflowed() || unfinished.overflowed()) return ENAMETOOLONG;
    {
        // The mapping keeps the lock after the descriptor is closed, and ends it at exit or exec.
        const sys::File file(unfinished.c_str(), O_RDWR | O_CREAT | O_EXCL, 0666);
        if (!file) return file.error();
        sys::call(SYS_flock, file.fd(), LOCK_SH | LOCK_NB);
        int error = add_chunk(file.fd(), kSmallestChunk);
        if (error == 0) {
            auto& stored = *reinterpret_cast<layout::ProcessHeader*>(chunk_) = header;
            stored.series_limit = std::min(header.series_limit, half_the_free_space(file.fd()));
            error = static_cast<int>(
                -sys::call(SYS_renameat, AT_FDCWD, unfinished.c_str(), AT_FDCWD, path_.c_str()));
        }
        if (error != 0) {
            sys::call(SYS_unlinkat, AT_FDCWD, unfinished.c_str(), 0);
            file_size_ = 0;
            return error;
        }
    }
    header_ = reinterpret_cast<layout::ProcessHeader*>(chunk_);
    // Kept for growing, since the program may lose the right to open the file.
    fd_ = descriptors::keep(sys::call(SYS_openat, AT_FDCWD, path_.c_str(), O_RDWR | O_CLOEXEC));
    return 0;
}

int Store::grow(size_t needed) {
    const bool kept = descriptors::is_ours(fd_);
    const sys::File reopened(kept ? -EBADF
                                  : sys::call(SYS_openat, AT_FDCWD, path_.c_str(), O_RDWR | O_CLOEXEC));
    if (!kept && !reopened) return reopened.error();
    const int fd = kept ? fd_ : reopened.fd();

    const size_t least = round_up(needed, kSmallestChunk);
    int error = add_chunk(fd, std::max<size_t>(least, std::min<size_t>(file_size_, kLargestChunk)));
    if (error != 0) error = add_chunk(fd, least);
    if (error == 0) header_->used = chunk_start_;
    return error;
}

bool Store::write_back() const {
    if (descriptors::is_ours(fd_)) return sys::call(SYS_fdatasync, fd_) == 0;
    return sys::call(SYS_fdatasync, sys::File(path_.c_str(), O_RDWR).fd()) == 0;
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
