// System calls without libc. Inside someone else's process that matters: errno is left alone, no call
// is a cancellation point, and no interposer or sanitizer sees us. A failure is returned as -errno.
#pragma once
#include <fcntl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "common/arch/arch.hpp"

#define PERFREGION_THREAD_LOCAL [[gnu::tls_model("initial-exec")]] constinit thread_local

namespace perfregion::sys {

// The calls that the program's seccomp filter would punish. They are not made, and fail with EPERM.
inline constexpr long kCallNumbers = 512;
alignas(kCallNumbers) inline constinit bool forbidden[kCallNumbers]{};

template <class T>
[[gnu::always_inline]] inline long word(T value) {
    if constexpr (std::is_null_pointer_v<T>) {
        return 0;
    } else if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<long>(value);
    } else {
        return static_cast<long>(value);
    }
}

template <class A = long, class B = long, class C = long>
[[gnu::always_inline]] inline long call(long number, A a = 0, B b = 0, C c = 0) {
    if (forbidden[number]) [[unlikely]]
        return -EPERM;
    return arch::system_call(number, word(a), word(b), word(c));
}

template <class A, class B, class C, class D, class E = long, class F = long>
[[gnu::always_inline]] inline long call(long number, A a, B b, C c, D d, E e = 0, F f = 0) {
    if (forbidden[number]) [[unlikely]]
        return -EPERM;
    return arch::system_call(number, word(a), word(b), word(c), word(d), word(e), word(f));
}

inline bool failed(long result) { return result < 0 && result > -4096; }

// The folder from which this thread's absolute paths start, if that is not the process's root.
PERFREGION_THREAD_LOCAL inline int root_folder = AT_FDCWD;

// A path, as the calls whose names end in "at" take it.
struct At {
    explicit At(const char* path) : name(path) {
        if (root_folder == AT_FDCWD || *path != '/') return;
        folder = root_folder;
        name = path[1] != '\0' ? path + 1 : ".";
    }
    int folder = AT_FDCWD;
    const char* name;
};

template <class A = long, class B = long>
inline long call_at(long number, const char* path, A a = 0, B b = 0) {
    const At at(path);
    return call(number, at.folder, at.name, a, b);
}

// Owns a descriptor, or holds the -errno of the call that did not give one.
class File {
public:
    explicit File(long result) : fd_(static_cast<int>(result)) {}
    File(const char* path, int flags, int mode = 0)
        : File(call_at(SYS_openat, path, flags | O_CLOEXEC, mode)) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
        if (fd_ >= 0) call(SYS_close, fd_);
    }

    explicit operator bool() const { return fd_ >= 0; }
    int fd() const { return fd_; }
    int error() const { return fd_ < 0 ? -fd_ : 0; }

private:
    int fd_;
};

}  // namespace perfregion::sys
