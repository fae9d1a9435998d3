// A thread's own ring, with the notes that divide its samples among regions: see owners.hpp. The thread and
// the launcher both map it, and either may drain it.
#pragma once
#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

#include "common/sampling/owners.hpp"
#include "common/sampling/ring.hpp"

namespace perfregion::sampling {

static_assert(sizeof(SampleRecord) == kSampleBytes);

// Followed by the slots.
struct alignas(64) Owners {
    std::atomic<bool> launcher_has_ring;  // mapped, so that it outlasts the thread's mapping
    std::atomic<bool> thread_has_drained;
    std::atomic<bool> is_claimed;  // by a drainer, which alone uses the rest
    uint64_t threads_node;
    uint64_t handlers_node;
    uint64_t previous;  // the position of the last record
    LostSamples lost;

    static constexpr size_t bytes_for(size_t ring_bytes) {
        return sizeof(Owners) + notes_for(ring_bytes) * sizeof(uint64_t);
    }
    uint64_t node() const { return handlers_node != 0 ? handlers_node : threads_node; }
    volatile uint64_t* slots() { return reinterpret_cast<uint64_t*>(this + 1); }
};

struct ThreadRing {
    Ring ring;
    Owners* owners = nullptr;

    size_t slot_mask() const { return slot_mask_for(ring.bytes()); }

    // For when the other side has died, perhaps while it drained.
    void take_over() const { owners->is_claimed = false; }

    // Calls sink.add_sample(node, record), sink.add_lost(node, count) and sink.note_throttling(). Does
    // nothing while the other side is at it. `event` is the ring's descriptor, or negative.
    template <class Sink>
    void drain(int event, Sink& sink) const {
        if (owners->is_claimed.exchange(true)) return;
        const bool may_have_dropped = *ring.head() - *ring.tail() > ring.bytes() / 2;
        // Dropped samples go to the region in which the ring became full.
        const auto add_lost = [&](uint64_t count) {
            if (count != 0) sink.add_lost(owners->node(), count);
        };
        ring.drain([&](uint64_t position, const perf_event_header& header) {
            if (header.type == PERF_RECORD_LOST) add_lost(owners->lost.add(ring.read<LostRecord>(position)));
            follow_notes_to(position);
            if (header.type == PERF_RECORD_SAMPLE)
                sink.add_sample(owners->node(), ring.read<SampleRecord>(position));
            if (header.type == PERF_RECORD_THROTTLE) sink.note_throttling();
        });
        if (may_have_dropped && event >= 0) add_lost(owners->lost.ask(event));
        owners->is_claimed = false;
    }

private:
    volatile uint64_t* slot_at(uint64_t position) const {
        return owners->slots() + slot_of(position, slot_mask());
    }

    void follow_notes_at(uint64_t position) const {
        const uint64_t threads = slot_at(position)[0];
        const uint64_t handlers = slot_at(position)[kHandlersNote];
        if (is_note_for(threads, position)) {
            owners->threads_node = node_of(threads);
            owners->handlers_node = 0;
        }
        if (is_note_for(handlers, position)) owners->handlers_node = node_of(handlers);
    }

    // Or they would match again once the 32 bits of a position have wrapped.
    void spoil_notes_at(uint64_t position) const {
        constexpr uint64_t kForNoPosition = 1;
        for (volatile uint64_t& note : std::span(slot_at(position), kNotesInSlot)) {
            if (is_note_for(note, position)) note = kForNoPosition;
        }
    }

    // The previous position is looked at again, since its sample may have come between a marker's reading of
    // the head and its note.
    void follow_notes_to(uint64_t position) const {
        const uint64_t previous = std::exchange(owners->previous, position);
        if (previous != position) {
            follow_notes_at(previous);
            spoil_notes_at(previous);
        }
        follow_notes_at(position);
    }
};

inline constexpr const char* kSamplingWarning = "sampling";
inline constexpr const char* kThrottled =
    "the kernel paused sampling at times, as samples came too fast, so the busiest code has too small a "
    "share; give a lower --hot-rate";

}  // namespace perfregion::sampling
