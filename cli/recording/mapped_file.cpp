#include "cli/recording/mapped_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace perfregion {

MappedFile::MappedFile(const std::filesystem::path& path, Access access) : access_(access) {
    // O_NONBLOCK, or a FIFO of this name would hang the report.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const int error = descriptor < 0 ? errno : map(descriptor);
    if (descriptor >= 0) close(descriptor);
    if (error == 0) return;
    if (start_ != nullptr) munmap(start_, size_);
    throw std::system_error(error, std::generic_category(), "cannot read " + path.string());
}

MappedFile::~MappedFile() {
    if (start_ != nullptr) munmap(start_, size_);
}

void MappedFile::release_pages() const {
    if (access_ != Access::snapshot) madvise(start_, size_, MADV_DONTNEED);
}

void MappedFile::continue_in(const std::filesystem::path& path) {
    MappedFile whole(path, Access::finished);
    if (whole.size_ <= size_) return;
    if (mremap(start_, size_, size_, MREMAP_MAYMOVE | MREMAP_FIXED, whole.start_) == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
    start_ = std::exchange(whole.start_, nullptr);
    size_ = whole.size_;
}

int MappedFile::map(int descriptor) {
    // The lock is tried first, so that the size of a file without a writer is final.
    if (access_ == Access::live) {
        has_writer_ = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        flock(descriptor, LOCK_UN);
    }

    struct stat status {};
    if (fstat(descriptor, &status) != 0) return errno;
    if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if (status.st_size == 0) return 0;
    const bool copies = access_ == Access::snapshot;
    void* start =
        copies ? mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
               : mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED) return errno;
    start_ = start;
    size_ = status.st_size;
    return copies ? copy(descriptor) : 0;
}

int MappedFile::copy(int descriptor) {
    for (size_t done = 0; done < size_;) {
        const ssize_t size = read(descriptor, static_cast<char*>(start_) + done, size_ - done);
        if (size == 0) return EIO;
        if (size < 0 && errno != EINTR) return errno;
        if (size > 0) done += size;
    }
    return 0;
}

}  // namespace perfregion
