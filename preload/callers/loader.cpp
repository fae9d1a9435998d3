#include "preload/callers/loader.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "preload/support/lock.hpp"
#include "preload/support/muting.hpp"

namespace perfregion {
namespace {

std::atomic<uint32_t> holders;  // and those that wait to hold
std::atomic<uint32_t> forks;
PERFREGION_THREAD_LOCAL bool is_forking = false;

// Gives up after about a second: the other side may be waiting for a lock that this thread holds.
bool wait_for_zero(const std::atomic<uint32_t>& count) {
    const timespec nap{0, 50'000};
    for (int naps = 0; count != 0 && naps < 10'000; ++naps) sys::call(SYS_nanosleep, &nap, nullptr);
    return count == 0;
}

bool join_holders() {
    for (;;) {
        ++holders;
        if (forks == 0 || is_forking) return true;
        --holders;
        if (!wait_for_zero(forks)) return false;
    }
}

void before_fork() {
    is_forking = true;
    ++forks;
    wait_for_zero(holders);
}

void in_parent() {
    --forks;
    is_forking = false;
}

void in_child() {
    forks = holders = 0;
    is_forking = false;
}

}  // namespace

bool LoadedFile::has(uintptr_t address, uint32_t segment_type) const {
    return std::ranges::any_of(segments, [&](const Elf64_Phdr& segment) {
        return segment.p_type == segment_type && address - bias - segment.p_vaddr < segment.p_memsz;
    });
}

LoadedFile file_at(uintptr_t address) {
    struct Search {
        uintptr_t address;
        LoadedFile file;
    } search{address, {}};
    const auto look = [](dl_phdr_info* info, size_t, void* context) {
        auto& [wanted, file] = *static_cast<Search*>(context);
        file = {info->dlpi_addr, info->dlpi_name, {info->dlpi_phdr, info->dlpi_phnum}};
        return file.has(wanted, PT_LOAD) ? 1 : 0;
    };
    return dl_iterate_phdr(look, &search) != 0 ? search.file : LoadedFile{};
}

void hold_loader_apart_from_forks() { pthread_atfork(before_fork, in_parent, in_child); }

void with_loader_held(void (*work)(void*), void* context) {
    Lock uncontended{};
    const Lock::Held signals_deferred(uncontended);
    if (!join_holders()) return;
    struct Job {
        void (*work)(void*);
        void* context;
    } job{work, context};
    const auto run_once = [](dl_phdr_info*, size_t, void* data) {
        const Job& held = *static_cast<Job*>(data);
        return held.work(held.context), 1;
    };
    dl_iterate_phdr(run_once, &job);
    --holders;
}

}  // namespace perfregion
