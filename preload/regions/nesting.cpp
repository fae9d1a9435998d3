#include "preload/regions/nesting.hpp"

#include <utility>

#include "preload/callers/callers.hpp"
#include "preload/regions/handover.hpp"
#include "preload/regions/last.hpp"
#include "preload/regions/spelling.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {
namespace {

uint64_t filter_bit(const Name& name) { return 1UL << (name.hash >> 58); }

Call& renew(Call& call, Slot& owner, const Start& start) {
    call.owner = &owner;
    call.place = start.place;
    call.ops = start.ops;
    call.skipped = call.has_baseline = call.missed = call.crossed = false;
    return call;
}

bool ends_at_next_begin(const Slot& slot) { return slot.name->traits().ends_at_next_begin; }

// Later calls of the region add their counts at once, in case this one never ends. If it does end, they
// lay within it, and it replaces them.
bool keep_baseline(Tree& tree, Call& call) {
    if (call.has_baseline) return true;
    if (call.baseline == nullptr) call.baseline = tree.new_words(totals::baseline_words(tree.shape()));
    if (call.baseline == nullptr) return false;
    totals::save_baseline(*call.owner->node, tree.shape(), call.baseline);
    call.has_baseline = true;
    return true;
}

bool is_missed(Call& call, const Stop& stop) {
    return call.missed || !stop.counters->working() || !stop.counters->were_on(call.start(), stop.snapshot);
}

layout::NodeDetails details_of(Call& call, const Stop& stop, bool missed) {
    const Incidents& before = call.incidents_before;
    const Incidents& now = stop.incidents;
    layout::NodeDetails details{};
    details.uncorrected_calls = now.uncorrected - before.uncorrected;
    if (details.uncorrected_calls != 0) details.uncorrected_columns = stop.unknown_columns;
    const Shape& shape = stop.counters->shape();
    if (shape.plan->all_threads && !missed && shape.others_ran_markers(call.start(), stop.snapshot))
        details.overlapped_calls = 1;
    if (missed || now.untimed != before.untimed) {
        details.off_cpu_unknown_calls = 1;
        return details;
    }
    const OffCpu excused{now.in_pauses.switches - before.in_pauses.switches,
                         now.in_pauses.nanoseconds - before.in_pauses.nanoseconds};
    const OffCpu off = shape.plan->all_threads
                           ? stop.counters->off_cpu_in_team(call.start(), stop.snapshot, excused)
                           : stop.counters->off_cpu(call.start(), stop.snapshot, excused);
    details.off_cpu_calls = off.switches != 0 ? 1 : 0;
    details.off_cpu_nanoseconds = off.nanoseconds;
    return details;
}

enum class Extent { whole, inner, unmeasured };

void finish(Tree& tree, Call& call, const Stop& stop, Extent extent) {
    if (call.skipped) return;
    Slot& owner = *call.owner;
    const bool ops_at_begin = stop.ops == kOpsOfBegin && owner.name->traits().ends_with_frame;
    const uint64_t ops = ops_at_begin ? std::exchange(call.ops, 0) : stop.ops;
    const KeptLast kept(*owner.name, tree.shape());
    const bool measured = extent != Extent::unmeasured;
    const bool missed = measured && is_missed(call, stop);
    int64_t* values = tree.call_values;
    totals::add(*owner.node, owner.buckets, tree.shape(),
                {.ops = ops,
                 .start = measured ? call.start() : nullptr,
                 .stop = stop.snapshot,
                 .spent_before = call.spent_before(tree.shape().words),
                 .spent = stop.spent,
                 .costs = owner.costs,
                 .details = measured ? details_of(call, stop, missed) : layout::NodeDetails{},
                 .groups_with_times = stop.counters->groups_with_times(),
                 .baseline = call.has_baseline ? call.baseline : nullptr,
                 .missed = missed,
                 .inner = extent != Extent::whole},
                values);
    if (extent == Extent::whole) kept.replace(*owner.node, values);
    if (tree.settings().series && tree.make_room_in_series()) {
        tree.series.append(owner.offset, call.start()[word::kTime], ops, {values, tree.shape().columns});
    }
    if (call.crossed && extent == Extent::whole) ++owner.node->crossed;
    if (owner.buckets == nullptr && owner.node->early_values == layout::kEarlyValues)
        tree.give_histogram(owner);
}

// Keeps `calls` calls that have left the chain, for ends that may never come. `oldest` is the first,
// and `stack` is where the thread is now.
void shelve(Tree& tree, Name& name, Call& oldest, uint64_t calls, uintptr_t stack) {
    if (name.oldest_shelved == nullptr) {
        name.oldest_shelved = tree.new_call();
        if (name.oldest_shelved == nullptr) return;
        name.next_ever_shelved = std::exchange(tree.ever_shelved, &name);
    }
    if (name.shelved == 0) {
        if (!keep_baseline(tree, oldest)) return;
        tree.copy(oldest, *name.oldest_shelved);
    }
    // Tail calls take a call's stack pointer less than a word deeper.
    if (name.traits().ends_with_frame && tree.is_deeper(oldest.place.stack + sizeof(uintptr_t) - 1, stack))
        name.oldest_shelved->crossed = true;
    name.shelved += calls;
    tree.shelved += calls;
}

void shelve(Tree& tree, Slot& slot, uintptr_t stack) {
    shelve(tree, *slot.name, slot.call, 1 + std::exchange(slot.reentries, 0), stack);
}

void shelve_reentries(Tree& tree, Slot& slot, uintptr_t stack) {
    if (slot.reentries != 0) shelve(tree, *slot.name, *slot.inner, std::exchange(slot.reentries, 0), stack);
}

void shelve_top(Tree& tree, uintptr_t stack) {
    shelve(tree, *std::exchange(tree.top, tree.top->parent), stack);
}

// Recursion goes deeper into the stack. A begin that does not, has seen the first one's frame go.
bool looks_abandoned(const Tree& tree, const Name& name, const Call& call, Place again) {
    return !name.scoped && (tree.is_deeper(call.place.stack, again.stack) || again == call.place);
}

Call& dropped(Tree& tree) {
    tree.drop_begin();
    return *tree.spare_call;
}

// The first re-entry is measured, and begins anew if it was abandoned itself.
Call& reenter(Tree& tree, Slot& open, const Start& start) {
    if (open.inner == nullptr) open.inner = tree.new_call();
    if (open.inner == nullptr || !keep_baseline(tree, open.call)) return dropped(tree);
    layout::NodeRecord& node = *open.call.owner->node;
    ++(open.call.skipped ? node.skipped_calls : node.begun);
    if (looks_abandoned(tree, *open.name, *open.inner, start.place))
        shelve_reentries(tree, open, start.place.stack);
    if (open.reentries++ != 0) {
        open.inner->ops += start.ops;
        return *tree.spare_call;
    }
    renew(*open.inner, *open.call.owner, start).skipped = open.call.skipped;
    return *open.inner;
}

// Returns false if this end is the outer call's own, from the frame that began it.
bool leave_reentry(Tree& tree, Slot& open, const Stop& stop, const Spelling& spelling) {
    // Only our header keeps an end from being a tail call, which comes from the frame above.
    if (spelling.is_plain() && stop.stack == open.call.place.stack &&
        tree.is_deeper(open.inner->place.stack, stop.stack))
        return false;
    finish(tree, *open.inner, stop, --open.reentries == 0 ? Extent::inner : Extent::unmeasured);
    return true;
}

Slot* with_callers(Tree& tree, Slot& slot, const Start& start) {
    // A marker's own place comes before its callers.
    const uint32_t wanted = tree.settings().callers + (slot.name->traits().is_hooked ? 0 : 1);
    // A loop has the callers of its function.
    const size_t skipped = slot.name->origin == Origin::loop ? 1 : 0;
    Callers* callers = tree.callers(capture_callers(reinterpret_cast<uintptr_t>(start.place.code),
                                                    {tree.caller_addresses, wanted}, skipped));
    return callers != nullptr ? tree.child(*slot.parent, *slot.name, callers) : nullptr;
}

// Takes `ended` out of the chain. The calls above it go on under shorter paths, but keep their owners;
// those begun in frames that have since gone are shelved, and so are laps.
void unlink(Tree& tree, Slot& ended, uintptr_t stack) {
    Slot* lowest = nullptr;
    for (Slot* slot = tree.top; slot != &ended; slot = slot->parent)
        slot->above = std::exchange(lowest, slot);
    tree.top = ended.parent;
    if (lowest != nullptr) ++ended.call.owner->node->outlived;

    for (Slot* slot = lowest; slot != nullptr; slot = slot->above) {
        const bool gone = ends_at_next_begin(*slot) ||
                          (tree.is_deeper(slot->call.place.stack, stack) && !slot->name->outlives_frames);
        slot->call.crossed |= !slot->name->traits().is_hooked && !ends_at_next_begin(ended) &&
                              !slot->name->may_overlap && !ended.name->may_overlap;
        Slot* moved = gone ? nullptr : tree.child(*tree.top, *slot->name, slot->callers);
        if (moved == nullptr || !tree.give_node(*moved)) {
            shelve(tree, *slot, stack);
            continue;
        }
        tree.copy(slot->call, moved->call);
        std::swap(slot->inner, moved->inner);
        moved->reentries = std::exchange(slot->reentries, 0);
        moved->open_as = kSettled;
        tree.top = moved;
    }
}

// A new path may begin above the frames of open calls. They were begun in a helper, or abandoned.
void note_frames_left(Tree& tree, Slot& slot, uintptr_t stack) {
    Slot* live = slot.parent;
    while (live != tree.root() && !live->name->traits().is_hooked && !live->name->scoped &&
           tree.is_deeper(live->call.place.stack, stack))
        live = live->parent;
    Doubt* doubt = live != slot.parent ? tree.new_doubt() : nullptr;
    if (doubt == nullptr) return;
    const layout::NodeRecord* parent = slot.parent->call.owner->node;
    *doubt = {std::exchange(tree.doubts, doubt), &slot, live, parent, parent->calls};
}

// False if the call may have begun before a fork.
bool note_stray_end(Tree& tree, Name& name, const Stop& stop) {
    if ((stop.inherited & filter_bit(name)) != 0) return false;
    note_end_without_begin(name, stop.stack, stop.snapshot[word::kTime]);
    Slot* slot = tree.child(*tree.root(), name);
    if (slot != nullptr && tree.give_node(*slot)) ++slot->node->stray_ends;
    return true;
}

void close_unmatched(Tree& tree, const char* text, Name* name, const Stop& stop) {
    if (name != nullptr && name->shelved != 0) {
        --tree.shelved;
        if (!name->traits().is_hooked && name->oldest_shelved->crossed) {
            name->outlives_frames = true;
            ++name->oldest_shelved->owner->node->outlived;  // what began meanwhile is not under it
        }
        finish(tree, *name->oldest_shelved, stop, --name->shelved == 0 ? Extent::whole : Extent::unmeasured);
    } else if (name != nullptr && name->traits().is_hooked) {
        // A first lap has no begin.
        if (name->traits().ends_with_frame) note_stray_end(tree, *name, stop);
    } else if (tree.dropped_open != 0) {
        --tree.dropped_open;
    } else if (name != nullptr && note_stray_end(tree, *name, stop)) {
        tree.last_stray = text;
    }
}

bool has_text(const Name* name, const char* text) {
    if (name == nullptr) return false;
    if (const Hook* hook = as_hook(text); hook != nullptr || name->hook != nullptr) return hook == name->hook;
    return name->text == Spelling(text).text();
}

void adopt_traits(Name& name, const Spelling& spelling) {
    name.scoped |= spelling.has(trait::kScoped);
    name.may_overlap |= spelling.has(trait::kMayOverlap);
    name.outlives_frames |= name.scoped || name.may_overlap;
}

}  // namespace

Call& open_region(Tree& tree, const Start& start) {
    const Spelling spelling(start.name);
    if (spelling.address() == nullptr) {
        tally(tree.header().null_names);
        return *tree.spare_call;
    }
    while (tree.frame_has_gone(*tree.top, start.place.stack) || has_ended_elsewhere(*tree.top))
        shelve_top(tree, start.place.stack);
    Name* name = tree.name(start.name);
    if (name != nullptr) adopt_traits(*name, spelling);
    Slot* slot = name != nullptr ? tree.child(*tree.top, *name) : nullptr;
    if (slot != nullptr && slot->namesake != nullptr) {
        Slot& open = *slot->namesake;
        if (!looks_abandoned(tree, *name, open.call, start.place)) return reenter(tree, open, start);
        while (tree.top != open.parent) shelve_top(tree, start.place.stack);
        slot = tree.child(*tree.top, *name);
    }
    if (slot != nullptr && tree.settings().callers != 0) slot = with_callers(tree, *slot, start);
    if (slot != nullptr && slot->node == nullptr) note_frames_left(tree, *slot, start.place.stack);
    if (slot == nullptr || !tree.give_node(*slot)) return dropped(tree);

    slot->open_as = kSettled;
    tree.top = slot;
    renew(slot->call, *slot, start);
    if (slot->take_turn(tree.settings().varies_calls)) ++slot->node->begun;
    return slot->call;
}

void add_inner_call(Tree& tree, const Start& start, const Counters& counters) {
    const Name* name = tree.name(start.name);
    Slot* slot = tree.top;
    while (slot != tree.root() && slot->name != name) slot = slot->parent;
    if (slot == tree.root()) return;
    layout::NodeRecord& node = *slot->call.owner->node;
    ++(slot->call.skipped ? node.skipped_calls : node.begun);
    Stop stop{};
    stop.ops = start.ops;
    stop.counters = &counters;
    finish(tree, slot->call, stop, Extent::unmeasured);
}

void close_region(Tree& tree, const char* text, const Stop& stop) {
    const Spelling spelling(text);
    if (spelling.address() == nullptr) return tally(tree.header().null_names);
    Slot* slot = tree.top;
    if (!has_text(slot->name, text)) {
        Name* name = tree.name(text);
        while (slot != tree.root() && slot->name != name) slot = slot->parent;
        if (slot == tree.root()) return close_unmatched(tree, text, name, stop);
    }
    if (slot->reentries != 0 && leave_reentry(tree, *slot, stop, spelling)) return;
    finish(tree, slot->call, stop, Extent::whole);
    shelve_reentries(tree, *slot, stop.stack);
    unlink(tree, *slot, stop.stack);
}

void correct_paths(Tree& tree) {
    for (const Doubt* doubt = tree.doubts; doubt != nullptr; doubt = doubt->next) {
        layout::NodeRecord* node = doubt->slot->node;
        if (node != nullptr && doubt->parent->calls == doubt->parent_calls)
            node->parent = doubt->live->offset;
    }
}

void miss_open_calls(Tree& tree) {
    for (Slot* slot = tree.top; slot != tree.root(); slot = slot->parent) {
        slot->call.missed = true;
        if (slot->inner != nullptr) slot->inner->missed = true;
    }
    for (Name* name = tree.ever_shelved; name != nullptr; name = name->next_ever_shelved) {
        name->oldest_shelved->missed = true;
    }
}

uint64_t inherited_names(const Tree& tree) {
    uint64_t filter = 0;
    for (const Slot* slot = tree.top; slot != tree.root(); slot = slot->parent)
        filter |= filter_bit(*slot->name);
    return filter;
}

}  // namespace perfregion
