#include "preload/regions/nesting.hpp"

#include <utility>

#include "preload/regions/totals.hpp"

namespace perfregion {
namespace {

uint64_t filter_bit(const Name& name) { return 1UL << (name.hash >> 58); }

Call& renew(Call& call, Slot& owner, Place place) {
    call = {.owner = &owner,
            .baseline = call.baseline,
            .place = place,
            .has_baseline = false,
            .missed = false,
            .crossed = false};
    return call;
}

// Later calls of the region add their counts at once, in case this one never ends. If it does end, they
// lay within it, and it replaces them.
bool keep_baseline(Tree& tree, Call& call) {
    if (call.has_baseline) return true;
    if (call.baseline == nullptr) call.baseline = tree.new_words(totals::baseline_words(tree.shape()));
    if (call.baseline == nullptr) return false;
    totals::save_baseline(*call.owner->node, tree.shape(), call.baseline);
    return call.has_baseline = true;
}

enum class Extent { whole, inner, unmeasured };

void finish(Tree& tree, Call& call, const Stop& stop, Extent extent) {
    Slot& owner = *call.owner;
    totals::add(*owner.node, owner.buckets, tree.shape(),
                {.ops = stop.ops,
                 .start = extent == Extent::unmeasured ? nullptr : call.start(),
                 .stop = stop.sample,
                 .spent_before = call.spent_before(tree.shape().words),
                 .spent = stop.spent,
                 .baseline = call.has_baseline ? call.baseline : nullptr,
                 .missed = call.missed || !stop.counted,
                 .inner = extent != Extent::whole});
    if (call.crossed && extent == Extent::whole) ++owner.node->crossed;
    if (owner.buckets == nullptr && owner.node->early_samples == layout::kEarlySamples)
        tree.give_histogram(owner);
}

// Keeps a call that has left the chain for an end that may never come.
void shelve(Tree& tree, Slot& slot) {
    Name& name = *slot.name;
    const uint64_t calls = 1 + std::exchange(slot.reentries, 0);
    if (name.oldest_shelved == nullptr) {
        name.oldest_shelved = tree.new_call();
        if (name.oldest_shelved == nullptr) return;
        name.next_ever_shelved = std::exchange(tree.ever_shelved, &name);
    }
    if (name.shelved == 0) {
        if (!keep_baseline(tree, slot.call)) return;
        tree.copy(slot.call, *name.oldest_shelved);
    }
    name.shelved += calls;
    tree.shelved += calls;
}

// Recursion goes deeper into the stack. A begin that does not, has seen the first one's frame go.
bool looks_abandoned(const Call& call, Place again) {
    return again.stack > call.place.stack || again == call.place;
}

Call& reenter(Tree& tree, Slot& open, Place place) {
    ++open.call.owner->node->begun;
    // The first re-entry is measured, and begins anew if it was abandoned itself.
    if (open.reentries != 0 && open.inner != nullptr && looks_abandoned(*open.inner, place)) {
        tree.dropped_open += std::exchange(open.reentries, 0);
    }
    if (open.reentries++ != 0) return *tree.spare_call;
    if (open.inner == nullptr && keep_baseline(tree, open.call)) open.inner = tree.new_call();
    if (open.inner == nullptr || !keep_baseline(tree, open.call))
        return open.inner = nullptr, *tree.spare_call;
    return renew(*open.inner, *open.call.owner, place);
}

// Returns false if this end is the outer call's own, from the frame that began it: the re-entries were
// abandoned.
bool leave_reentry(Tree& tree, Slot& open, const Stop& stop) {
    if (open.inner != nullptr && stop.stack == open.call.place.stack &&
        open.inner->place.stack < stop.stack) {
        open.reentries = 0;
        return false;
    }
    if (--open.reentries == 0 && open.inner != nullptr) {
        finish(tree, *open.inner, stop, Extent::inner);
    } else {
        finish(tree, open.call, stop, Extent::unmeasured);
    }
    return true;
}

// Takes `ended` out of the chain. The calls above it go on under shorter paths, but keep their owners;
// those begun in frames that have since gone are shelved.
void unlink(Tree& tree, Slot& ended, uintptr_t stack) {
    Slot* lowest = nullptr;
    for (Slot* slot = tree.top; slot != &ended; slot = slot->parent)
        slot->above = std::exchange(lowest, slot);
    tree.top = ended.parent;
    if (lowest != nullptr) ++ended.call.owner->node->outlived;

    for (Slot* slot = lowest; slot != nullptr; slot = slot->above) {
        const bool gone = slot->call.place.stack < stack;
        slot->call.crossed = true;
        Slot* moved = gone ? nullptr : tree.child(*tree.top, *slot->name);
        if (moved == nullptr || !tree.give_node(*moved)) {
            shelve(tree, *slot);
            continue;
        }
        tree.copy(slot->call, moved->call);
        std::swap(slot->inner, moved->inner);
        moved->reentries = std::exchange(slot->reentries, 0);
        moved->open_as = kSettled;
        tree.top = moved;
    }
}

void close_unmatched(Tree& tree, Name* name, const Stop& stop) {
    if (name != nullptr && name->shelved != 0) {
        --tree.shelved;
        finish(tree, *name->oldest_shelved, stop, --name->shelved == 0 ? Extent::whole : Extent::unmeasured);
    } else if (tree.dropped_open != 0) {
        --tree.dropped_open;
    } else if (name != nullptr && (stop.inherited & filter_bit(*name)) == 0) {
        Slot* slot = tree.child(*tree.root(), *name);
        if (slot != nullptr && tree.give_node(*slot)) ++slot->node->stray_ends;
    }
}

bool has_text(const Name* name, const char* text) {
    if (name == nullptr) return false;
    const char* own = name->text.data();  // NUL-terminated
    while (*own == *text && *own != '\0') ++own, ++text;
    return *own == *text;
}

}  // namespace

Call& open_region(Tree& tree, const char* text, Place place) {
    if (text == nullptr) return tally(tree.header().null_names), *tree.spare_call;
    Name* name = tree.name(text);
    Slot* slot = name != nullptr ? tree.child(*tree.top, *name) : nullptr;
    if (slot != nullptr && slot->namesake != nullptr) {
        Slot& open = *slot->namesake;
        if (!looks_abandoned(open.call, place)) return reenter(tree, open, place);
        for (; tree.top != open.parent; tree.top = tree.top->parent) shelve(tree, *tree.top);
        slot = tree.child(*tree.top, *name);
    }
    if (slot == nullptr || !tree.give_node(*slot)) return tree.drop_begin(), *tree.spare_call;

    ++slot->node->begun;
    slot->open_as = kSettled;
    tree.top = slot;
    return renew(slot->call, *slot, place);
}

void close_region(Tree& tree, const char* text, const Stop& stop) {
    if (text == nullptr) return tally(tree.header().null_names);
    Slot* slot = tree.top;
    if (!has_text(slot->name, text)) {
        Name* name = tree.name(text);
        while (slot != tree.root() && slot->name != name) slot = slot->parent;
        if (slot == tree.root()) return close_unmatched(tree, name, stop);
    }
    if (slot->reentries != 0 && leave_reentry(tree, *slot, stop)) return;
    finish(tree, slot->call, stop, Extent::whole);
    unlink(tree, *slot, stop.stack);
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
