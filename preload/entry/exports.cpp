// All that the library exports, and its constructor.
#include <dlfcn.h>
#include <perfregion.h>
#include <unistd.h>

#include <cstdlib>

#include "common/base/strings.hpp"
#include "common/values/words.hpp"
#include "preload/adapters/bindings.hpp"
#include "preload/adapters/nvtx.hpp"
#include "preload/adapters/parallel_regions.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/bracket/readers.hpp"
#include "preload/entry/next.hpp"
#include "preload/hooks/backtrace.hpp"
#include "preload/objects/loaded.hpp"
#include "preload/patching/install.hpp"
#include "preload/planning/cache.hpp"
#include "preload/process/process.hpp"
#include "preload/process/start.hpp"
#include "preload/support/libc.hpp"
#include "preload/support/simulation.hpp"
#include "preload/threads/fork.hpp"
#include "preload/threads/read_last.hpp"
#include "preload/threads/threads.hpp"

namespace {

constinit perfregion::Next<int()> next_vfork("vfork");
constinit perfregion::Next<int(void*)> next_dlclose("dlclose");
constinit perfregion::Next<int(void**, int)> next_backtrace("backtrace");
PERFREGION_THREAD_LOCAL uintptr_t vfork_return_address = 0;

// A library's constructor may start threads, and those that begin before our counters cost every marker a
// read.
bool must_start_early() {
    if (perfregion::process != nullptr) return false;
    const std::string_view setting = perfregion::environment_value(perfregion::variable::kAllThreads);
    return perfregion::boolean_of(setting).value_or(false);
}

// Before libc has been initialised, objects are left for the next time.
void see_to_new_objects() {
    if (environ == nullptr && perfregion::process == nullptr) return;
    if (perfregion::thread_muting == perfregion::Muting::all) return;
    perfregion::greet_simulator();
    {
        const perfregion::Muted muted(perfregion::Muting::hooks);
        perfregion::refresh_objects();
    }
    perfregion::end_generation();
    if (must_start_early()) perfregion::start_library();
    if (perfregion::hooks_are_wanted() && perfregion::start_library()) perfregion::hook_new_objects();
    perfregion::take_over_new_tools();
}

[[gnu::constructor]] void construct() {
    {
        const perfregion::Muted muted;  // hooks may be in place already
        next_vfork.find();
        next_dlclose.find();
        if (perfregion::has_glibc())
            next_backtrace.find();  // a failure would be the program's next dlerror()
    }
    if (perfregion::start_library()) see_to_new_objects();
}

void finish(int status, void*) {
    perfregion::name_objects_never_hooked();
    perfregion::on_process_exit(status);
    if (perfregion::setup.began_run != perfregion::sys::call(SYS_getpid)) return;
    // What a launcher would do.
    perfregion::explain_unmatched_patterns();
    perfregion::remove_plan_cache();
}

// The handler runs after every destructor. It takes the slot of the one that is running them, so libc
// allocates none.
[[gnu::destructor]] void destruct() {
    const perfregion::Muted muted;
    if (perfregion::process != nullptr) on_exit(finish, nullptr);
}

}  // namespace

extern "C" {

// The first marker points these at the reader that it chooses.
PERFREGION_EXPORT constinit perfregion_abi perfregion_abi_v1{
    sizeof(perfregion_abi),       perfregion::begin_anywhere, perfregion::end_anywhere, perfregion::read_last,
    perfregion::name_for_binding, perfregion::begin_padded,   perfregion::end_padded};

[[gnu::alias("perfregion_abi_v1")]] extern perfregion_abi perfregion_own_abi;

PERFREGION_EXPORT int dlclose(void* handle) noexcept {
    // Before, since another thread may load something there at once; after, for the destructors' markers.
    perfregion::forget_literals();
    const int result = next_dlclose.find()(handle);
    perfregion::save_samples();  // while the library is still in our list
    {
        const perfregion::Muted muted(perfregion::Muting::hooks);
        perfregion::refresh_objects();
    }
    perfregion::forget_literals();
    perfregion::forget_parallel_regions();
    return result;
}

// Both calls are jumps, so this function is in no trace.
PERFREGION_EXPORT int backtrace(void** frames, int size) {
    const perfregion::Backtrace real = next_backtrace.find();
    if (real == nullptr) return 0;  // musl has none
    return perfregion::stubs_are_in_use() ? perfregion::backtrace_without_stubs(frames, size, real)
                                          : real(frames, size);
}

// Each object's _init calls this, after relocation and before its constructors. Standing in front of
// dlopen instead would change whose RUNPATH it searches.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
PERFREGION_EXPORT void __gmon_start__() {
    if (perfregion::has_glibc()) see_to_new_objects();
}

// Each module that has NVTX compiled in calls this, if NVTX_INJECTION64_PATH names the library.
PERFREGION_EXPORT int InitializeInjectionNvtx2(perfregion::NvtxTables tables) {
    return perfregion::serve_nvtx(tables) ? 1 : 0;
}

PERFREGION_EXPORT int InitializeInjectionNvtxExtension(const perfregion::NvtxExtension* extension) {
    return perfregion::serve_nvtx_extension(extension) ? 1 : 0;
}

// GCC's AddressSanitizer otherwise ends a program in which it is not the first library.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
PERFREGION_EXPORT const char* __asan_default_options() { return "verify_asan_link_order=0"; }

struct TwoWords {
    uintptr_t first;
    uintptr_t second;
};

[[gnu::used]] TwoWords perfregion_before_vfork(uintptr_t return_address) {
    const auto next = reinterpret_cast<uintptr_t>(next_vfork.find());
    if (!perfregion::enter_vfork()) return {next, 0};
    vfork_return_address = return_address;
    return {next, 1};
}

[[gnu::used]] TwoWords perfregion_after_vfork(int result) {
    const uintptr_t return_address = vfork_return_address;
    if (result != 0) perfregion::leave_vfork();
    return {static_cast<uintptr_t>(result), return_address};
}
}

PERFREGION_DEFINE_VFORK(perfregion_before_vfork, perfregion_after_vfork);
