#include "preload/threads/abandoned_calls.hpp"

#include "common/arch/hooks/frames.hpp"
#include "preload/regions/totals.hpp"
#include "preload/sites/sites.hpp"
#include "preload/support/peeking.hpp"

namespace perfregion {
namespace {

// After a longjmp, later calls take the frame's place.
bool has_lost_return_address(const Call& call) {
    if (!arch::kCallPushesReturnAddress) return false;
    // Tail calls take a call's stack pointer less than a word deeper.
    const uintptr_t place = (call.place.stack - 1) & ~(sizeof(uintptr_t) - 1);
    // It may be on a fiber's stack that was freed.
    return is_readable(place) && site_of_stub(*reinterpret_cast<const uintptr_t*>(place)) == nullptr;
}

void add_abandoned(const Tree& tree, const Call& call, uint64_t calls) {
    totals::details_of(*call.owner->node, tree.shape()).abandoned_calls += calls;
}

void add_calls_without_frames(const Tree& tree, uintptr_t stack) {
    for (const Slot* slot = tree.top; slot != tree.root(); slot = slot->parent) {
        if (!slot->name->traits().ends_with_frame || slot->call.skipped) continue;
        if (tree.frame_has_gone(*slot, stack) || has_lost_return_address(slot->call))
            add_abandoned(tree, slot->call, 1 + slot->reentries);
    }
}

}  // namespace

void record_abandoned_calls(ThreadState& thread, uintptr_t exit_stack) {
    if (thread.record == nullptr) return;
    const Tree& tree = thread.tree;
    for (const Name* name = tree.ever_shelved; name != nullptr; name = name->next_ever_shelved) {
        const uint64_t calls = name->shelved;
        if (calls != 0 && name->traits().ends_with_frame) add_abandoned(tree, *name->oldest_shelved, calls);
    }
    // Another thread's stack may change while it is read.
    if (&thread == current_thread) add_calls_without_frames(tree, exit_stack);
    thread.record->alive_at_exit = 1;
}

}  // namespace perfregion
