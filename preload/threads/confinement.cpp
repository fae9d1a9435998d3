#include "preload/threads/confinement.hpp"

#include <algorithm>

#include "preload/objects/loaded.hpp"
#include "preload/process/start.hpp"
#include "preload/sites/hooks.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/threads/exclusively.hpp"
#include "preload/threads/thread_totals.hpp"
#include "preload/threads/threads.hpp"

namespace perfregion {
namespace {

// Enough for about a hundred regions.
constexpr size_t kReservedBytes = size_t{512} << 10;

bool may_record() {
    return process->store.header() != nullptr || has_hooks() ||
           std::ranges::any_of(loaded_objects(), &LoadedObject::imports_markers);
}

// The child of a vfork would change its parent's state.
bool may_prepare() { return thread_muting != Muting::all && start_library(); }

// The kernel takes the CPU's clock away too, so this thread's markers must not run at all.
void shut_out_this_thread() {
    setup.gave_up = Loss{layout::Unrecorded::seccomp};
    if (current_thread->alive) end_totals(static_cast<ThreadState&>(*current_thread));
    current_thread = &no_thread;
}

}  // namespace

void prepare_for_confinement() {
    if (!may_prepare()) return;
    bool records = false;
    run_uncounted([&] {
        exclusively([&] {
            keep_first_root();
            records = may_record();
        });
    });
    if (!records) return;
    Thread* thread = admit(false);
    if (thread == nullptr) return;
    thread->open_gate();
    run_uncounted([] { exclusively([] { process->store.reserve(kReservedBytes); }); });
}

void prepare_for_filter(std::span<const sock_filter> program, NewFilter& filter) {
    if (!may_prepare()) return;
    run_uncounted([&] { exclusively([&] { filter.read(program); }); });
    constexpr long kCallsToRecord[] = {SYS_openat,        SYS_perf_event_open, SYS_fallocate,
                                       SYS_clock_gettime, SYS_getpid,          SYS_gettid};
    constexpr long kCallsToSample[] = {SYS_memfd_create, SYS_socket, SYS_connect, SYS_getsockopt,
                                       SYS_sendmsg};
    const auto is_forbidden = [&](long call) { return filter.forbids(call); };
    if (std::ranges::any_of(kCallsToRecord, is_forbidden) ||
        (setup.sampling && std::ranges::any_of(kCallsToSample, is_forbidden)))
        prepare_for_confinement();
    exclusively([&] {
        const bool loses_clock = filter.forbids(SYS_clock_gettime) && !setup.clock.is_cpu_clock();
        if (filter.forbids(SYS_clock_gettime)) setup.clock.measure_rate();
        if (program.empty() || loses_clock) shut_out_this_thread();
        layout::ProcessHeader* header = process->store.header();
        if (header != nullptr && filter.forbids(SYS_mmap)) header->space_error = EPERM;
    });
    filter.obey();
}

}  // namespace perfregion
