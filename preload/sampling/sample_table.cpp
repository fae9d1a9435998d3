#include "preload/sampling/sample_table.hpp"

#include <utility>

#include "common/base/hash.hpp"
#include "common/sampling/thread_ring.hpp"
#include "events/refusals.hpp"
#include "preload/callers/modules.hpp"
#include "preload/process/process.hpp"
#include "preload/sampling/own_code.hpp"
#include "preload/storage/first_root.hpp"

namespace perfregion::sampling {

using layout::SampleCount;

bool SampleTable::begin(uint64_t cost_nanoseconds) {
    if (has_begun()) return true;
    layout::SamplingRecord* record = process->store.allocate<layout::SamplingRecord>().record;
    if (record == nullptr) return false;
    lost_outside_ = find_or_make({0, SampleCount::kLost, 0, 0});
    if (lost_outside_ == nullptr) return false;
    record->cost_nanoseconds = cost_nanoseconds;
    record->period = setup.sampling.period();
    set_text(record->event, setup.sampling.name.view());
    publish(*record, layout::Kind::sampling);
    return true;
}

SampleCount* SampleTable::find_or_make(const SampleCount& wanted) {
    constexpr size_t kCountsInRecord = 127;
    const uint64_t hash =
        hash_step(hash_step(hash_step(kHashStart, wanted.node), wanted.module), wanted.address);
    const Indexed* known = index_.find(hash, [&](const Indexed& other) {
        const SampleCount& count = *other.count;
        return count.node == wanted.node && count.module == wanted.module && count.address == wanted.address;
    });
    if (known != nullptr) return known->count;
    if (free_ == 0) {
        auto* record =
            process->store.allocate<layout::SamplesRecord>(kCountsInRecord * sizeof(SampleCount)).record;
        if (record == nullptr) return nullptr;
        publish(*record, layout::Kind::samples);
        next_free_ = layout::tail_of<SampleCount>(record);
        free_ = kCountsInRecord;
    }
    auto* indexed = arena_.make<Indexed>();
    if (indexed == nullptr) return nullptr;
    *indexed = {nullptr, hash, next_free_};
    if (!index_.insert(*indexed, arena_)) return nullptr;
    --free_;
    *next_free_ = {wanted.node, wanted.module, wanted.address, 0};
    return next_free_++;
}

void SampleTable::add(const SampleCount& more) {
    SampleCount* sum = find_or_make(more);
    if (sum == nullptr) sum = lost_outside_;
    __atomic_store_n(&sum->count, sum->count + more.count, __ATOMIC_RELEASE);
}

void SampleTable::add_sample(uint64_t node, const SampleRecord& sample) {
    if (sample.is_in_kernel()) return add({node, SampleCount::kKernel, 0, 1});
    if (is_own_code(sample.address)) return add({node, SampleCount::kOurs, 0, 1});
    // As if a call ended there.
    const layout::CodeAddress after = locate(process->store, sample.address + 1);
    add({node, after.module, after.offset - 1, 1});
}

void SampleTable::note_throttling() {
    if (!std::exchange(was_throttled_, true)) warn_of_sampling(Problem(kThrottled));
}

void warn_of_sampling(const Problem& message) {
    const InFirstRoot first_root;
    append_to_manifest(setup.run, "warning",
                       Text<sizeof(Problem) + 32>(kSamplingWarning, ' ', message).view());
}

}  // namespace perfregion::sampling
