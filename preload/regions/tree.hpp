// One thread's regions. Each path has one Slot, which is also its stack frame: a path is open at most
// once, and the open ones are the chain from `top` to the root.
#pragma once
#include <cstdint>
#include <string_view>

#include "common/recording/layout.hpp"
#include "preload/counters/shape.hpp"
#include "preload/regions/table.hpp"
#include "preload/storage/store.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {

struct Slot;

// Where in the program a marker was called. Stacks grow down.
struct Place {
    uintptr_t stack;
    const void* code;
    bool operator==(const Place&) const = default;
};

// A call in progress. The fast path fills in only `place.stack` and what follows the structure.
struct Call {
    Slot* owner;         // whose totals it goes to
    uint64_t* baseline;  // those totals as they were before a later call of its region added to them
    Place place;
    bool has_baseline;
    bool missed;   // the counters did not work throughout
    bool crossed;  // it outlived the region that it began in

    // The sample at its start, then for each column the thread's marker cost before it, less the overhead.
    uint64_t* start() { return reinterpret_cast<uint64_t*>(this + 1); }
    uint64_t* spent_before(uint32_t words) { return start() + words; }
};

struct Name {
    Name* next;
    uint64_t hash;
    std::string_view text;
    uint64_t offset;
    bool has_slot;
    // Calls that look abandoned are off the chain, but an end may still come for them. Only the oldest
    // is measured, since it contains the others.
    uint64_t shelved;
    Call* oldest_shelved;
    Name* next_ever_shelved;
};

struct Slot {
    Slot* parent;
    const char* open_as;  // the pointer that began it, while the fast path may end it; else kSettled
    layout::NodeRecord* node;
    uint32_t* buckets;  // null until it has a histogram

    Slot* next;
    uint64_t hash;
    Name* name;
    Slot* namesake;  // the ancestor of the same name: beginning this path is recursion
    Slot* above;     // scratch, for walking the chain upwards
    uint64_t offset;
    uint32_t depth;
    uint64_t reentries;
    Call* inner;  // the first of those re-entries
    Call call;    // last: its sample follows
};

// No caller has this pointer.
inline constexpr char kSettled[1]{};

class Tree {
public:
    Slot* top;
    uint64_t shelved;  // over all names
    Name* ever_shelved;
    uint64_t dropped_open;  // begins that were dropped, whose ends are still to come
    Call* spare_call;       // started in place of a call that is not measured

    // With no store, the records are private. The tree is all zeros before, and after release().
    bool plant(const Shape& shape, Store* store, uint64_t thread_offset);
    void release() { arena_.release(); }

    const Shape& shape() const { return *shape_; }
    Slot* root() const { return root_; }
    bool anything_open() const { return top != root_ || shelved != 0; }
    layout::ProcessHeader& header() const { return *header_; }

    // These return null, or false, past a limit or out of space.
    Name* name(const char* text);
    Slot* child(Slot& parent, Name& name);
    bool give_node(Slot& slot);
    bool give_histogram(Slot& slot);
    Call* new_call();
    uint64_t* new_words(size_t count) { return arena_.make_array<uint64_t>(count); }
    // Counts a begin that one of them failed.
    void drop_begin();

    void copy(Call& from, Call& to) const;

private:
    template <class T>
    Stored<T> new_record(size_t tail_bytes);
    size_t call_tail_bytes() const { return (shape_->words + shape_->columns) * sizeof(uint64_t); }
    std::nullptr_t past_limit() { return hit_limit_ = true, nullptr; }

    const Shape* shape_;
    Store* store_;
    layout::ProcessHeader* header_;
    uint64_t thread_offset_;
    Slot* root_;
    bool hit_limit_;
    Arena arena_;
    Table<Name> names_;
    Table<Slot> slots_;
};

inline constexpr uint64_t kHashStart = 0xcbf29ce484222325;
inline uint64_t hash_step(uint64_t hash, uint64_t unit) { return (hash ^ unit) * 0x9e3779b97f4a7c15; }

}  // namespace perfregion
