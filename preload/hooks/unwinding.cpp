#include "preload/hooks/unwinding.hpp"

#include "common/arch/hooks/frames.hpp"
#include "preload/bracket/thread.hpp"
#include "preload/hooks/calls.hpp"
#include "preload/sites/sites.hpp"

namespace perfregion {

Unwinder unwinders[kMaxUnwinders];

namespace {

// A stub's CFA is its caller's stack pointer and Site::depth, which is less than a word.
constexpr uintptr_t kDepthBits = 7;

PERFREGION_THREAD_LOCAL bool sees_forced_frames = false;

void end_call_of(const Site& site, uintptr_t cfa) {
    if (site.hook == nullptr || !traits_of(site.hook->origin).ends_with_frame) return;
    if (Thread* thread = admit(false))
        end_left_call(*thread, *site.hook, site.stack_of_call(cfa & ~kDepthBits));
}

const Unwinder* unwinder_at(uintptr_t address) {
    for (const Unwinder& unwinder : unwinders) {
        if (unwinder.object != nullptr && unwinder.object->segment_at(address) != nullptr) return &unwinder;
    }
    return nullptr;
}

const Call& open_call(const Slot& slot) { return slot.reentries != 0 ? *slot.inner : slot.call; }

// For an unwinder whose context we cannot read at all.
void end_innermost_call() {
    Thread* thread = admit(false);
    if (thread == nullptr) return;
    const Slot* slot = thread->tree.top;
    while (slot != thread->tree.root() && !slot->name->traits().ends_with_frame) slot = slot->parent;
    if (slot == thread->tree.root()) return thread->open_gate();
    end_left_call(*thread, *slot->name->hook, open_call(*slot).place.stack);
}

struct Frame {
    uintptr_t cfa;
    uintptr_t address;
};

// An unwinder that is linked into the program has no functions for us to call, but is most likely libgcc's.
// Its copies hand contexts to each other, so their layout is fixed. Any other's gives no stub's address.
Frame frame_of(_Unwind_Context* context, const Unwinder* unwinder) {
    if (unwinder != nullptr) return {unwinder->get_cfa(context), unwinder->get_ip(context)};
    const auto* words = reinterpret_cast<const uintptr_t*>(context) + arch::kLibgccContextRegisters;
    return {words[0], words[1]};
}

}  // namespace

void end_calls_at_forced_frame(const Unwinder& unwinder, _Unwind_Context* context) {
    sees_forced_frames = true;
    const Site* site = site_of_stub(unwinder.get_ip(context));
    const uintptr_t cfa = unwinder.get_cfa(context);
    // After tail calls, one stub leads to another. The first ends them all, as the jump may come at once.
    if ((cfa & kDepthBits) != 0) return;
    for (; site != nullptr; site = site_of_stub(site->return_address)) end_call_of(*site, cfa);
}

void end_loops_between(uintptr_t from, uintptr_t to) {
    // Any further, it switches to another stack, and may come back.
    constexpr uintptr_t kDeepestStack = uintptr_t{64} << 20;
    if (to - from > kDeepestStack) return;
    for (uint32_t ended = 0; ended < layout::kMaxDepth; ++ended) {
        Thread* thread = admit_if_set_up();
        if (thread == nullptr) return;

        const auto is_left = [&](const Slot& slot) {
            return slot.name->origin == Origin::loop && open_call(slot).place.stack - from <= to - from;
        };
        const Slot* slot = thread->tree.top;
        while (slot != thread->tree.root() && !is_left(*slot)) slot = slot->parent;
        if (slot == thread->tree.root()) return thread->open_gate();
        end_left_call(*thread, *slot->name->hook, open_call(*slot).place.stack);
    }
}

// The personality routine of the stubs.
extern "C" _Unwind_Reason_Code perfregion_hook_unwound(int, _Unwind_Action actions, uint64_t,
                                                       _Unwind_Exception*, _Unwind_Context* context) {
    const bool has_ended = (actions & _UA_FORCE_UNWIND) != 0 && sees_forced_frames;
    if ((actions & _UA_CLEANUP_PHASE) == 0 || has_ended) return _URC_CONTINUE_UNWIND;
    const Frame frame =
        frame_of(context, unwinder_at(reinterpret_cast<uintptr_t>(__builtin_return_address(0))));
    if (const Site* site = site_of_stub(frame.address)) {
        end_call_of(*site, frame.cfa);
    } else {
        end_innermost_call();
    }
    return _URC_CONTINUE_UNWIND;
}

}  // namespace perfregion
