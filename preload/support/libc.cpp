// musl's loader ends a program if a library lacks a symbol. So the linker sends our calls of what only glibc
// has to these wrappers (see preload/CMakeLists.txt), whose own references are weak.
#include "preload/support/libc.hpp"

#include <sys/auxv.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

using ExitHandler = void (*)(int, void*);
using ForkHandler = void (*)();

[[gnu::weak]] const char* gnu_get_libc_version();
[[gnu::weak]] int __real_on_exit(ExitHandler, void*);
[[gnu::weak]] int __real___register_atfork(ForkHandler, ForkHandler, ForkHandler, void*);
[[gnu::weak]] void* __real_dlmopen(long, const char*, int);
[[gnu::weak]] void* __real_dlvsym(void*, const char*, const char*);

int __wrap_on_exit(ExitHandler handler, void* argument) { return __real_on_exit(handler, argument); }

// pthread_atfork calls it.
int __wrap___register_atfork(ForkHandler before, ForkHandler in_parent, ForkHandler in_child, void* owner) {
    return __real___register_atfork(before, in_parent, in_child, owner);
}

void* __wrap_dlmopen(long space, const char* file, int flags) { return __real_dlmopen(space, file, flags); }

void* __wrap_dlvsym(void* handle, const char* name, const char* version) {
    return __real_dlvsym(handle, name, version);
}

// libgcc calls it on arm64, in any process.
unsigned long __wrap___getauxval(unsigned long type) { return getauxval(type); }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace perfregion {

bool has_glibc() {
    return gnu_get_libc_version != nullptr && __real_on_exit != nullptr &&
           __real___register_atfork != nullptr;
}

}  // namespace perfregion
