#include "preload/bracket/hot_reader.hpp"

#include "preload/bracket/innermost.hpp"
#include "preload/bracket/readers.hpp"
#include "preload/bracket/slow_path.hpp"

namespace perfregion {
namespace {

[[gnu::always_inline]] inline const Slot& choose(uintptr_t mask, const Slot* if_set, const Slot* if_clear) {
    return *reinterpret_cast<const Slot*>((reinterpret_cast<uintptr_t>(if_set) & mask) |
                                          (reinterpret_cast<uintptr_t>(if_clear) & ~mask));
}

void begin_on(const char* name, Thread& thread) {
    const uint64_t key = thread.key_of(name);
    const Child& entry = thread.tree.top->children.probe(key);
    if (entry.key != key) [[unlikely]]
        return begin_slowly(name, thread);
    publish_innermost(thread, *entry.slot);
    return thread.plain_reader->begin_on(name, thread);
}

// The reader's end does not come back here, so the parent is published first. The slow path corrects that.
void end_on(const char* name, uint64_t ops, Thread& thread) {
    Slot& top = *thread.tree.top;
    const uintptr_t ends_top = mask_if(top.open_as == name);
    publish_innermost(thread, choose(ends_top, top.parent, &top));
    // An end that finds another name there takes the slow path, which empties the ring.
    const uintptr_t goes_slowly = ends_top & mask_if(ring_is_filling(thread));
    top.open_as = reinterpret_cast<const char*>(reinterpret_cast<uintptr_t>(top.open_as) & ~goes_slowly);
    return thread.plain_reader->end_on(name, ops, thread);
}

void start(Call& call, Thread& thread) {
    publish_innermost(thread, *thread.tree.top);
    return thread.plain_reader->start(call, thread);
}

void skip(Thread& thread) {
    publish_innermost(thread, *thread.tree.top);
    thread.open_gate();
}

template <Gate ReadersGate, bool KeepsSeries>
constexpr Reader kHotReader{ReadersGate, KeepsSeries, begin_anywhere, end_anywhere,
                            begin_on,    end_on,      start,          skip};

template <Gate ReadersGate>
const Reader& hot_reader_at(bool series) {
    return series ? kHotReader<ReadersGate, true> : kHotReader<ReadersGate, false>;
}

}  // namespace

void use_hot_reader(Thread& thread) {
    const Reader& plain = *thread.reader;
    thread.plain_reader = &plain;
    thread.reader = plain.gate == kTunedGate ? &hot_reader_at<kTunedGate>(plain.keeps_series)
                                             : &hot_reader_at<kGeneralGate>(plain.keeps_series);
}

}  // namespace perfregion
