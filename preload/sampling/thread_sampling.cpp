#include "preload/sampling/thread_sampling.hpp"

#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "common/base/files.hpp"
#include "events/refusals.hpp"
#include "preload/process/process.hpp"
#include "preload/sampling/launcher_link.hpp"
#include "preload/sampling/sample_table.hpp"
#include "preload/support/descriptors.hpp"

namespace perfregion::sampling {

struct ProcessSampling {
    SampleTable table;
    size_t ring_bytes;  // of all that are open
    bool has_warned;
};

namespace {

// Rings are locked memory, which later threads need for their counters' pages, so they get smaller.
size_t bytes_for_next_ring() {
    constexpr size_t kBudget = 4 << 20;
    constexpr size_t kLeast = 16 << 10;
    const bool is_drained_in_time = has_had_launcher() && !setup.sampling.comes_in_bursts();
    size_t bytes = is_drained_in_time ? 64 << 10 : 512 << 10;
    while (bytes > kLeast && process->sampling->ring_bytes + 4 * bytes > kBudget) bytes /= 2;
    return bytes;
}

// A forked child keeps it.
uint64_t cost_of_a_sample() {
    static std::optional<uint64_t> cost;
    if (!cost) cost = setup.clock.is_cpu_clock() ? measure_sample_cost(setup.sampling) : 0;
    return *cost;
}

void warn_of_missing_ring(const char* failure, int error, const char* fix) {
    if (std::exchange(process->sampling->has_warned, true)) return;
    const char* consequence = launcher_may_be_sampling() ? "are in no region" : "are missing";
    warn_of_sampling(Problem("the samples of some threads ", consequence, ", as they could not ", failure,
                             " (", error_text(error), "); ", fix));
}

}  // namespace

int ThreadSampling::hand_over() {
    const size_t bytes = Owners::bytes_for(sampler_.ring.bytes());
    if (bytes > file_size_limit()) return EFBIG;
    const sys::File file(sys::call(SYS_memfd_create, &"perfregion"[0], MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!file) return file.error();
    long result = sys::call(SYS_fallocate, file.fd(), 0, 0, bytes);
    if (result == 0) result = sys::call(SYS_fcntl, file.fd(), F_ADD_SEALS, F_SEAL_SHRINK);
    if (result == 0)
        result = sys::call(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                           file.fd(), 0);
    if (sys::failed(result)) return static_cast<int>(-result);
    void* memory = reinterpret_cast<void*>(result);
    sys::call(SYS_madvise, memory, bytes, MADV_DONTFORK);
    std::memset(memory, 0, bytes);  // so that no marker is the first to write to a page

    Message message{};
    message.kind = Message::Kind::thread_ring;
    message.bytes = sampler_.ring.bytes();
    set_text(message.process_file, process->store.file_name());
    const int descriptors[Message::kDescriptors] = {sampler_.events[0], file.fd()};
    const int error = send_to_launcher(message, descriptors);
    if (error != 0) {
        unmap_memory(memory, bytes);
        return error;
    }
    owners_ = static_cast<Owners*>(memory);
    return 0;
}

int ThreadSampling::keep_to_itself() {
    if (!process->sampling->table.begin(cost_of_a_sample())) return ENOSPC;
    owners_ = static_cast<Owners*>(map_memory(Owners::bytes_for(sampler_.ring.bytes())));
    return owners_ != nullptr ? 0 : ENOMEM;
}

void ThreadSampling::open(OwnerNotes& notes) {
    // So that a live report, or one after a kill, lacks little.
    constexpr size_t kMostWaitingWithoutLauncher = 256 * kSampleBytes;
    if (process->sampling == nullptr)
        process->sampling = static_cast<ProcessSampling*>(map_memory(sizeof(ProcessSampling)));
    if (process->sampling == nullptr) return;
    if (const int error = sampler_.open(setup.sampling, bytes_for_next_ring()); error != 0) {
        return warn_of_missing_ring("open a ring for them", error,
                                    "raise ulimit -l and ulimit -n, and relax any seccomp filter");
    }
    sampler_.ring.set_mark();  // which also faults in the page that markers read
    int error = has_had_launcher() ? hand_over() : ECONNREFUSED;
    const bool is_handed_over = error == 0;
    // Or the launcher would count the same samples again.
    if (error != 0 && !launcher_may_be_sampling()) error = keep_to_itself();
    if (error != 0) {
        sampler_.close();
        return warn_of_missing_ring(
            "pass them on", error,
            "let the program reach the launcher: no network namespace, seccomp filter "
            "or low ulimit between them");
    }

    const Ring& ring = sampler_.ring;
    process->sampling->ring_bytes += ring.bytes();
    notes.head = ring.head();
    notes.tail = ring.tail();
    notes.slots = owners_->slots();
    notes.slot_mask = ThreadRing{ring, owners_}.slot_mask();
    notes.most_waiting_bytes =
        is_handed_over ? ring.bytes() / 4 * 3 : std::min(ring.bytes() / 2, kMostWaitingWithoutLauncher);
    sampler_.switch_on(true);
    // The mapping keeps the first event alive even without a descriptor.
    for (int& event : std::span(sampler_.events, sampler_.event_count)) event = descriptors::keep(event);
}

void ThreadSampling::share(OwnerNotes& notes) {
    notes = current_thread->owner_notes;
    notes.most_waiting_bytes = UINT64_MAX;
    notes.slots += kHandlersNote;
}

void ThreadSampling::drain() {
    if (owners_ == nullptr || !process->sampling->table.begin(0)) return;
    const ThreadRing ring{sampler_.ring, owners_};
    if (owners_->is_claimed && !launcher_may_be_sampling()) ring.take_over();
    owners_->thread_has_drained = true;
    const int event = sampler_.events[0];
    const Lock::Held held(process->callers_lock);
    ring.drain(event >= 0 && descriptors::is_ours(event) ? event : -1, process->sampling->table);
}

void ThreadSampling::drain_unless_launcher_will() {
    if (owners_ == nullptr || *sampler_.ring.head() == *sampler_.ring.tail()) return;
    if (!owners_->launcher_has_ring || !launcher_may_listen()) drain();
}

void ThreadSampling::close() {
    if (owners_ == nullptr) return;
    drain_unless_launcher_will();
    // The launcher's descriptor keeps the event going until the thread ends, outside every region.
    const uint64_t head = *sampler_.ring.head();
    owners_->slots()[slot_of(head, ThreadRing{sampler_.ring, owners_}.slot_mask())] = note_of(head, 0);
    process->sampling->ring_bytes -= sampler_.ring.bytes();
    unmap_memory(owners_, Owners::bytes_for(sampler_.ring.bytes()));
    sampler_.ring.unmap();
    for (const int event : std::span(sampler_.events, sampler_.event_count)) descriptors::release(event);
    *this = {};
}

}  // namespace perfregion::sampling
