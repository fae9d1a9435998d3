#include "preload/hooks/unwinding.hpp"

#include <csignal>
#include <optional>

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

// Addresses further apart are taken to be on two stacks.
constexpr uintptr_t kDeepestStack = uintptr_t{64} << 20;

struct Span {
    uintptr_t low;
    uintptr_t high;

    bool has(uintptr_t address) const { return address - low <= high - low; }
};

// The slot of the innermost open loop whose frame is there, or null.
const Slot* loop_within(Thread& thread, Span frames) {
    for (const Slot* slot = thread.tree.top; slot != thread.tree.root(); slot = slot->parent) {
        if (slot->name->origin == Origin::loop && frames.has(open_call(*slot).place.stack)) return slot;
    }
    return nullptr;
}

void end_loops_within(Span frames) {
    for (uint32_t ended = 0; ended < layout::kMaxDepth; ++ended) {
        Thread* thread = admit_if_set_up();
        if (thread == nullptr) return;
        const Slot* slot = loop_within(*thread, frames);
        if (slot == nullptr) return thread->open_gate();
        end_left_call(*thread, *slot->name->hook, open_call(*slot).place.stack);
    }
}

bool has_open_loop() {
    Thread* thread = admit_if_set_up();
    if (thread == nullptr) return false;
    const bool has_one = loop_within(*thread, {0, UINTPTR_MAX}) != nullptr;
    thread->open_gate();
    return has_one;
}

std::optional<Span> signal_stack_in_use() {
    stack_t alternate{};
    sys::call(SYS_sigaltstack, nullptr, &alternate);
    if ((alternate.ss_flags & SS_ONSTACK) == 0) return std::nullopt;
    const auto low = reinterpret_cast<uintptr_t>(alternate.ss_sp);
    return Span{low, low + alternate.ss_size};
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
    if (to - from <= kDeepestStack) return end_loops_within({from, to});
    if (!has_open_loop()) return;
    // It switches to another stack, and may come back, unless it leaves a signal handler's.
    const std::optional<Span> handlers = signal_stack_in_use();
    if (!handlers) return;
    end_loops_within(*handlers);
    end_loops_within({to - kDeepestStack, to});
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
