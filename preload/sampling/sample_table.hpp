// The samples that this process drains itself, summed in its file. Callers hold the set-up lock.
#pragma once
#include <cstdint>

#include "common/sampling/ring.hpp"
#include "preload/regions/table.hpp"
#include "preload/storage/store.hpp"

namespace perfregion::sampling {

// All zeros is empty. It is a sink for ThreadRing::drain().
class SampleTable {
public:
    // Says which event is sampled, unless that is done. False if the file has no room.
    bool begin(uint64_t cost_nanoseconds);
    bool has_begun() const { return lost_outside_ != nullptr; }

    void add_sample(uint64_t node, const SampleRecord& sample);
    void add_lost(uint64_t node, uint64_t count) { add({node, layout::SampleCount::kLost, 0, count}); }
    void note_throttling();

private:
    struct Indexed {
        Indexed* next;
        uint64_t hash;
        layout::SampleCount* count;
    };

    // Null if there is no room.
    layout::SampleCount* find_or_make(const layout::SampleCount& wanted);
    void add(const layout::SampleCount& more);

    Table<Indexed> index_;
    Arena arena_;
    layout::SampleCount* next_free_;
    size_t free_;
    layout::SampleCount* lost_outside_;  // also takes what there is no room for
    bool was_throttled_;
};

// In the manifest.
void warn_of_sampling(const Problem& message);

}  // namespace perfregion::sampling
