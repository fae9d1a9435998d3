// Which region each sample in a thread's ring belongs to.
//
// Whenever the innermost region changes, the thread notes it under the position of its ring's head. That
// region owns the samples from there up to the next position that has a note.
#pragma once
#include <cstddef>
#include <cstdint>

#include "common/recording/layout.hpp"

namespace perfregion::sampling {

// The head moves by at least this much at a time, so each of its positions has a slot to itself.
inline constexpr size_t kSampleBytes = 32;

// A signal handler that interrupts a marker has the second note of each slot. That marker may have read the
// head already, and would overwrite the handler's note with its own.
inline constexpr size_t kNotesInSlot = 2;
inline constexpr size_t kHandlersNote = 1;

// The slots span the ring twice, so that a full ring's head does not take the slot of its tail.
constexpr size_t notes_for(size_t ring_bytes) { return 2 * ring_bytes / kSampleBytes * kNotesInSlot; }
constexpr size_t slot_mask_for(size_t ring_bytes) { return notes_for(ring_bytes) - kNotesInSlot; }
// The index of its first note.
constexpr size_t slot_of(uint64_t position, size_t slot_mask) {
    return position / (kSampleBytes / kNotesInSlot) & slot_mask;
}

// A note is one word, so that it is never seen half written. `node` is the offset of a NodeRecord, or 0.
constexpr uint64_t note_of(uint64_t position, uint64_t node) {
    return node / layout::kAlignment << 32 | static_cast<uint32_t>(position);
}
constexpr bool is_note_for(uint64_t note, uint64_t position) {
    return static_cast<uint32_t>(note) == static_cast<uint32_t>(position);
}
constexpr uint64_t node_of(uint64_t note) { return (note >> 32) * layout::kAlignment; }

}  // namespace perfregion::sampling
