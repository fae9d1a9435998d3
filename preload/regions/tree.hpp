// One thread's regions. Each path has one Slot, which is also its stack frame: a path is open at most
// once, and the open ones are the chain from `top` to the root.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "common/base/hash.hpp"
#include "common/recording/layout.hpp"
#include "preload/counters/shape.hpp"
#include "preload/regions/children.hpp"
#include "preload/regions/cost.hpp"
#include "preload/regions/series.hpp"
#include "preload/regions/table.hpp"
#include "preload/sites/hook.hpp"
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

// A call in progress. The fast path fills in only `place.stack`, `ops`, `skipped` and what follows the
// structure.
struct Call {
    Slot* owner;         // whose totals it goes to
    uint64_t* baseline;  // those totals as they were before a later call of its region added to them
    Place place;
    uint64_t ops;  // where they are known at the begin
    Incidents incidents_before;
    bool skipped;  // by --skip or --every
    bool has_baseline;
    bool missed;  // the counters did not work throughout
    // A marker's outlived the region that it began in. A hooked one's frame seemed gone, so if it ends after
    // all, it was on another stack.
    bool crossed;

    // The snapshot at its start, then for each column the thread's marker cost before it. Until the call is
    // settled, the snapshot may be a raw one, and the cost is less the overhead.
    uint64_t* start() { return reinterpret_cast<uint64_t*>(this + 1); }
    uint64_t* spent_before(uint32_t words) { return start() + words; }
};

struct Name {
    Name* next;
    uint64_t hash;
    std::string_view text;
    uint64_t offset;
    Origin origin;
    const Hook* hook;  // any one of this name
    Slot* slots;       // all that have this name
    Thinning thinning;
    bool outlives_frames;  // a call has ended after the function that began it returned
    // From the traits of a begin: see spelling.hpp.
    bool scoped;
    bool may_overlap;
    // Where its last call went. Unless that node's banks tell, `kept` has the values: see last.hpp.
    layout::NodeRecord* last;
    const layout::NodeRecord* kept_for;
    uint64_t kept_at_calls;
    int64_t* kept;
    // Calls that look abandoned are off the chain, but an end may still come for them. Only the oldest
    // is measured, since it contains the others.
    uint64_t shelved;
    Call* oldest_shelved;
    Name* next_ever_shelved;

    const layout::OriginTraits& traits() const { return traits_of(origin); }
};

struct Callers {
    Callers* next;
    uint64_t hash;
    std::span<const uintptr_t> addresses;
    uint64_t offset;
};

struct Slot {
    Slot* parent;
    const char* open_as;  // the pointer that began it, while the fast path may end it; else kSettled
    ChildTable children;
    layout::NodeRecord* node;
    uint32_t* buckets;  // null until it has a histogram
    const Cost* costs;  // of its origin, for each column
    uint64_t to_skip;   // calls before the next one that is measured
    uint64_t every;
    uint64_t rounds;  // of --every: each has one measured call
    uint64_t place;   // of that call in the current round
    // 0 for a hooked call, which has ended if the stack is back above its frame; else all ones.
    uintptr_t outlives_frame;

    Slot* next;
    uint64_t hash;
    Name* name;
    Callers* callers;
    Slot* namesake;  // the ancestor of the same name: beginning this path is recursion
    Slot* next_of_name;
    Slot* above;  // scratch, for walking the chain upwards
    uint64_t offset;
    uint32_t depth;
    bool has_children;
    uint64_t reentries;
    Call* inner;  // the first of those re-entries
    Call call;    // last: its snapshot follows

    // Whether the call that begins is one to measure.
    [[gnu::always_inline]] bool take_turn(const bool& varies) {
        call.skipped = to_skip != 0;
        if (call.skipped) {
            --to_skip;
            ++node->skipped_calls;
            return false;
        }
        if (varies) choose_next_call();
        return true;
    }

    // A fixed place would lock on to work with the same period. These are the same in every run.
    [[gnu::always_inline]] void choose_next_call() {
        uint64_t mixed = ++rounds * kHashFactor;
        mixed = (mixed ^ mixed >> 32) * kHashFactor;
        mixed = (mixed ^ mixed >> 32) * kHashFactor;
        const auto next_place = static_cast<uint64_t>(static_cast<unsigned __int128>(mixed) * every >> 64);
        to_skip = every - 1 - place + next_place;
        place = next_place;
    }
};

// No caller has this pointer.
inline constexpr char kSettled[1]{};

// A path whose parent's call may have been abandoned before it began.
struct Doubt {
    Doubt* next;
    Slot* slot;
    Slot* live;  // its parent, if so
    const layout::NodeRecord* parent;
    uint64_t parent_calls;  // at that time
};

struct TreeSettings {
    const Shape* shape;
    Store* store;  // null: the records are private
    uint64_t thread_offset;
    const Cost (*costs)[layout::kMaxColumns];  // for each origin
    Thinning thinning;                         // where no rule applies
    const Rule* rules;
    size_t rule_count;
    // Some region has --every. All then choose their next call, so that they cost the same.
    bool varies_calls;
    uint32_t callers;
    bool series;
};

class Tree {
public:
    Slot* top;
    uint64_t shelved;  // over all names
    Name* ever_shelved;
    uint64_t dropped_open;  // begins that were dropped, whose ends are still to come
    Call* spare_call;       // started in place of a call that is not measured

    const char* last_stray;  // the name of the last end that had no begin
    Doubt* doubts;
    Series series;

    // Scratch, kept off the program's stack.
    int64_t call_values[layout::kMaxColumns];
    uintptr_t caller_addresses[kMaxCallers + 1];

    // On its own thread. The tree is all zeros before.
    bool plant(const TreeSettings& settings);
    void release() { arena_.release(); }

    const TreeSettings& settings() const { return settings_; }
    const Shape& shape() const { return *settings_.shape; }
    Slot* root() const { return root_; }
    bool anything_open() const { return top != root_ || shelved != 0; }
    // Whether the next begin like the one that gave this call needs nothing but the top slot.
    bool may_begin_fast(const Call& call) const {
        return &call == &top->call && top->buckets != nullptr && top->callers == nullptr;
    }
    // Orders stack pointers. Every other stack counts as deeper than the thread's own, wherever it lies,
    // since fibers and signal handlers run within the calls that are open there.
    [[gnu::always_inline]] uintptr_t height(uintptr_t stack) const { return stack - stack_top_; }
    bool is_deeper(uintptr_t stack, uintptr_t than) const { return height(stack) < height(than); }
    [[gnu::always_inline]] bool frame_has_gone(const Slot& slot, uintptr_t stack) const {
        return (height(slot.call.place.stack) | slot.outlives_frame) <= height(stack);
    }
    layout::ProcessHeader& header() const { return *settings_.store->header(); }

    // These return null, or false, past a limit or out of space.
    Name* name(const char* text_or_hook);
    Name* known_name(const char* text, Origin origin) const;
    Callers* callers(std::span<const uintptr_t> addresses);
    Slot* child(Slot& parent, Name& name, Callers* callers = nullptr);
    bool give_node(Slot& slot);
    bool give_histogram(Slot& slot);
    bool make_room_in_series() {
        return series.has_room() || series.extend(shape().columns, settings_.store, arena_);
    }
    Call* new_call();
    // From now on the fast path finds the top slot by `key`.
    void remember_top(uint64_t key, uint64_t salt, const Site* site) {
        top->parent->children.remember({key, top, site, 0}, salt, spare_tables_, arena_);
    }
    Doubt* new_doubt() { return arena_.make<Doubt>(); }
    uint64_t* new_words(size_t count) { return arena_.make_array<uint64_t>(count); }
    // Counts a begin that one of them failed.
    void drop_begin();

    void copy(Call& from, Call& to) const;

private:
    template <class T>
    Stored<T> new_record(size_t tail_bytes);
    size_t call_tail_bytes() const { return (shape().words + shape().columns) * sizeof(uint64_t); }
    bool is_full() const { return settings_.store != nullptr && settings_.store->is_full_of_nodes(); }
    std::nullptr_t past_limit() {
        hit_limit_ = true;
        return nullptr;
    }

    TreeSettings settings_;
    Slot* root_;
    uintptr_t stack_top_;
    bool hit_limit_;
    Arena arena_;
    SpareTables spare_tables_;
    Table<Name> names_;
    Table<Callers> callers_;
    Table<Slot> slots_;
};

}  // namespace perfregion
