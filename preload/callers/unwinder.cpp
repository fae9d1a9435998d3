#include "preload/callers/unwinder.hpp"

#define UNW_LOCAL_ONLY
#if __has_include(<libunwind.h>)
#include <libunwind.h>
#endif

// LLVM's header of the same name, which has no version, is for another library.
#ifndef UNW_VERSION_MAJOR

namespace perfregion {

Problem load_unwinder() {
    return Problem("--callers gives only one address: install libunwind-dev, and build perfregion again");
}

size_t unwind_beyond(uintptr_t, std::span<uintptr_t>) { return 0; }

}  // namespace perfregion

#else

#include <dlfcn.h>

#include <csignal>

#include "common/base/sys.hpp"
#include "preload/callers/imports.hpp"
#include "preload/support/muting.hpp"

// The header's names are macros for symbols that name the architecture.
#define PERFREGION_QUOTED(symbol) #symbol
#define PERFREGION_SYMBOL(name) PERFREGION_QUOTED(name)

namespace perfregion {
namespace {

constexpr size_t kMaxOwnFrames = 24;
constexpr uintptr_t kSmallestPage = 4096;

// unw_backtrace is faster, but allocates on each thread, and the hooked call may come from inside malloc.
struct Library {
    decltype(&unw_init_local) init_local;
    decltype(&unw_step) step;
    decltype(&unw_get_reg) get_reg;
    int (*getcontext)(unw_context_t*);  // where it is not a macro
    bool loaded;
} library;

PERFREGION_THREAD_LOCAL uintptr_t readable_page = 0;

// The kernel reads the signal set before it refuses the operation.
bool is_readable(uintptr_t address) {
    constexpr int kNoSuchOperation = -1;
    if (address < kSmallestPage) return false;
    if (address / kSmallestPage == readable_page) return true;
    if (sys::call(SYS_rt_sigprocmask, kNoSuchOperation, address, nullptr, sizeof(uint64_t)) == -EFAULT)
        return false;
    readable_page = address / kSmallestPage;
    return true;
}

// libunwind's own accessor tests an address by writing from it into a pipe. The program may use the same
// copy of the library, so this one serves every use, writes and unaligned reads included.
int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void*) {
    constexpr uintptr_t kWithinWord = sizeof *value - 1;
    auto* place = reinterpret_cast<void*>(address);
    if (write != 0) return __builtin_memcpy(place, value, sizeof *value), 0;
    if (!is_readable(address & ~kWithinWord) || !is_readable((address + kWithinWord) & ~kWithinWord))
        return -UNW_EINVAL;
    return __builtin_memcpy(value, place, sizeof *value), 0;
}

int refuse_pipe() { return errno = EMFILE, -1; }

uintptr_t register_of(unw_cursor_t& cursor, unw_regnum_t number) {
    unw_word_t value = 0;
    return library.get_reg(&cursor, number, &value) == 0 ? value : 0;
}

// Makes `context` that of the cursor's frame, but at another address.
void move_context(unw_context_t& context, unw_cursor_t& cursor, uintptr_t address) {
#if defined(__x86_64__)
    constexpr int kKept[][2] = {{UNW_X86_64_RBX, REG_RBX}, {UNW_X86_64_RBP, REG_RBP},
                                {UNW_X86_64_R12, REG_R12}, {UNW_X86_64_R13, REG_R13},
                                {UNW_X86_64_R14, REG_R14}, {UNW_X86_64_R15, REG_R15},
                                {UNW_X86_64_RSP, REG_RSP}};
    for (const auto& [number, place] : kKept)
        context.uc_mcontext.gregs[place] = static_cast<greg_t>(register_of(cursor, number));
    context.uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(address);
#else
    for (int number = UNW_AARCH64_X19; number <= UNW_AARCH64_X29; ++number)
        context.uc_mcontext.regs[number] = register_of(cursor, number);
    context.uc_mcontext.sp = register_of(cursor, UNW_REG_SP);
    context.uc_mcontext.pc = context.uc_mcontext.regs[UNW_AARCH64_X30] = address;
#endif
}

// Returns the next frame's address, or 0. A stub has its caller's registers, so the walk starts anew from
// there: libunwind takes a frame's CFA for its stack pointer, which a stub's is not.
uintptr_t step(unw_cursor_t& cursor, unw_context_t& context) {
    if (library.step(&cursor) <= 0) return 0;
    const uintptr_t address = register_of(cursor, UNW_REG_IP);
    if (site_of_stub(address) == nullptr) return address;
    move_context(context, cursor, past_stubs(address));
    return library.init_local(&cursor, &context) == 0 ? past_stubs(address) : 0;
}

template <class Pointer>
bool bind(void* handle, const char* name, Pointer& pointer) {
    pointer = reinterpret_cast<Pointer>(dlsym(handle, name));
    return pointer != nullptr;
}

bool bind_all(void* handle) {
    decltype(&unw_get_accessors) get_accessors = nullptr;
    unw_addr_space_t* space = nullptr;
#if defined(__x86_64__)
    if (!bind(handle, PERFREGION_SYMBOL(unw_tdep_getcontext), library.getcontext)) return false;
#endif
    // The library's first call opens the pipe. It would later read, write and close those numbers, whoever
    // had them by then.
    const auto no_pipe = reinterpret_cast<uintptr_t>(refuse_pipe);
    if (!bind(handle, PERFREGION_SYMBOL(unw_init_local), library.init_local) ||
        !bind(handle, PERFREGION_SYMBOL(unw_step), library.step) ||
        !bind(handle, PERFREGION_SYMBOL(unw_get_reg), library.get_reg) ||
        !bind(handle, PERFREGION_SYMBOL(unw_get_accessors), get_accessors) ||
        !bind(handle, PERFREGION_SYMBOL(unw_local_addr_space), space) ||
        !redirect_import(handle, "pipe2", no_pipe) || !redirect_import(handle, "pipe", no_pipe)) {
        return false;
    }
    get_accessors(*space)->access_mem = access_memory;
    return true;
}

}  // namespace

Problem load_unwinder() {
    // In the global scope, its _Unwind_* functions would make pthread_exit skip C++ destructors.
    void* handle = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    library.loaded = handle != nullptr && bind_all(handle);
    if (library.loaded) return {};
    dlerror();  // or the program would find our error
    return Problem(
        "--callers gives only one address, as libunwind.so.8 cannot be loaded: install libunwind8");
}

size_t unwind_beyond(uintptr_t first, std::span<uintptr_t> addresses) {
    if (!library.loaded) return 0;
    readable_page = 0;
    unw_context_t context;
    unw_cursor_t cursor;
#if defined(__x86_64__)
    library.getcontext(&context);
#else
    unw_getcontext(&context);
#endif
    if (library.init_local(&cursor, &context) != 0) return 0;
    for (size_t own = 0;; ++own) {
        const uintptr_t address = step(cursor, context);
        if (address == first) break;
        if (address == 0 || own == kMaxOwnFrames) return 0;
    }
    size_t count = 0;
    while (count < addresses.size() && (addresses[count] = step(cursor, context)) != 0) ++count;
    return count;
}

}  // namespace perfregion

#endif
