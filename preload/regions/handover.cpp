#include "preload/regions/handover.hpp"

#include <atomic>

namespace perfregion {
namespace {

// A note that is lost or misread costs only a path: the call is shelved, and still counted if it ends.
struct Note {
    std::atomic<uint64_t> key;
    std::atomic<uint64_t> ticks;
};
constexpr unsigned kNoteBits = 7;
Note notes[1U << kNoteBits];

// A marker's two ends may be in different frames, so it has only its name to go by.
uint64_t key_of(const Name& name, uintptr_t stack) {
    return hash_step(name.hash, name.traits().ends_with_frame ? stack : 0) | 1;
}

Note& note_for(uint64_t key) { return notes[key >> (64 - kNoteBits)]; }

}  // namespace

void note_end_without_begin(const Name& name, uintptr_t stack, uint64_t ticks) {
    const uint64_t key = key_of(name, stack);
    note_for(key).ticks = ticks;
    note_for(key).key = key;
}

bool has_ended_elsewhere(Slot& open) {
    if (open.name == nullptr || open.call.skipped) return false;
    uint64_t key = key_of(*open.name, open.call.place.stack);
    Note& note = note_for(key);
    return note.key == key && note.ticks > open.call.start()[word::kTime] &&
           note.key.compare_exchange_strong(key, 0);
}

}  // namespace perfregion
