#include "preload/hooks/calls.hpp"

#include <iterator>
#include <utility>

#include "common/arch/hooks/frames.hpp"
#include "preload/bracket/slow_path.hpp"
#include "preload/bracket/steps.hpp"
#include "preload/regions/nesting.hpp"
#include "preload/sites/sites.hpp"
#include "preload/sites/split.hpp"
#include "preload/support/peeking.hpp"

extern "C" void perfregion_hook_pass();

namespace perfregion {
namespace {

using arch::EntryFrame;

// By any hook. All then run the same instructions, so that one calibration serves them.
bool arguments_are_read;
bool results_are_read;

// The top of the frame of a function that a loop is in. A run of the loop is like a call that the function
// replaced itself with: while it lasts, the return address is a stub's. So whatever leaves the frame ends it,
// and the frame itself tells which loops are open in it.
struct LoopFrame {
    uintptr_t return_address;

    void go_through(uintptr_t, uintptr_t) {}
    void return_through(uintptr_t stub, uintptr_t) { return_address = stub + arch::kReturnInStub; }
};

// The caller's stack pointer, which is the same at both ends of a call.
template <class Frame>
uintptr_t stack_of(const Frame& frame) {
    return reinterpret_cast<uintptr_t>(&frame + 1);
}

[[gnu::always_inline]] inline uint64_t ops_at_entry(const Hook& hook, const EntryFrame& frame) {
    return arguments_are_read ? hook.ops.at_entry(frame) : hook.ops.at_entry();
}

[[gnu::always_inline]] inline uint64_t ops_at_entry(const Hook&, const LoopFrame&) { return 1; }

bool return_matters(const Hook& hook) { return traits_of(hook.origin).ends_with_frame || results_are_read; }

template <class Frame>
const char* cache_key(const Hook& hook, const Frame& frame) {
    return reinterpret_cast<const char*>(frame.return_address ^ hook.key);
}

template <class Frame>
[[gnu::always_inline]] inline void pass(Frame& frame, const Hook& hook) {
    frame.go_through(reinterpret_cast<uintptr_t>(perfregion_hook_pass), hook.original);
}

[[gnu::noinline]] void pass_unmeasured(EntryFrame& frame, const Hook& hook) {
    if (hook.edit != nullptr) hook.edit(frame.registers.arguments);
    pass(frame, hook);
}

template <class Frame>
[[gnu::always_inline]] inline void route(Frame& frame, const Hook& hook, const Site* site) {
    site != nullptr ? frame.return_through(site->stub, hook.original) : pass(frame, hook);
}

template <class Frame>
[[gnu::always_inline]] inline uintptr_t stack_of(const Frame& frame, const Site* site) {
    return site != nullptr ? site->stack_of_call(stack_of(frame)) : stack_of(frame);
}

// Returns the call to start.
template <class Frame>
Call& open_hooked(Thread& thread, const Hook& hook, Frame& frame) {
    Tree& tree = thread.tree;
    const uintptr_t return_address = frame.return_address;
    Start start{as_name(hook),
                {stack_of(frame), reinterpret_cast<const void*>(return_address)},
                ops_at_entry(hook, frame)};
    pass(frame, hook);
    const Site* site = nullptr;
    if (return_matters(hook) && !is_tail_recursion(hook, return_address)) {
        site = site_for(hook, return_address);
        if (site == nullptr) tally(tree.header().past_call_sites);
    } else if (traits_of(hook.origin).ends_with_frame) {
        add_inner_call(tree, start, thread.counters);
    }
    if (site == nullptr && traits_of(hook.origin).ends_with_frame) return *tree.spare_call;

    start.place.stack = stack_of(frame, site);
    const uint64_t dropped = tree.dropped_open;
    Call& call = open_region(tree, start);
    // No end comes for a call that was dropped.
    if (std::exchange(tree.dropped_open, dropped) != dropped) return call;
    if (thread.may_begin_fast(call)) thread.remember_top(cache_key(hook, frame), site);
    route(frame, hook, site);
    return call;
}

// posix_spawn's child runs libc's functions on its parent's memory, but on a stack of its own, of 32 KiB or
// more. So the kernel is asked only once about each stretch of stack.
[[gnu::always_inline]] inline bool is_on_own_stack(Thread& thread, uintptr_t stack) {
    const uintptr_t stretch = stack >> 14;
    uintptr_t& known = thread.own_stacks[stretch % std::size(thread.own_stacks)];
    const bool asks = (known != stretch) > sys::forbidden[SYS_gettid];  // without a branch
    if (arch::system_call_if(asks, SYS_gettid, thread.tid) != thread.tid) return false;
    known = stretch;
    return true;
}

template <class Frame>
[[gnu::noinline]] Call* open_slowly(Thread& thread, const Hook& hook, Frame& frame) {
    if (!is_on_own_stack(thread, stack_of(frame))) {
        pass(frame, hook);
        thread.open_gate();
        return nullptr;
    }
    pause(thread);
    const HiddenFromModels hidden;
    Call& call = open_hooked(thread, hook, frame);
    pause_until_start(thread, hook.origin, call);
    return &call;
}

template <class Frame>
[[gnu::always_inline]] inline Call* open_call(Thread& thread, const Hook& hook, Frame& frame) {
    const Slot* parent = thread.tree.top;
    const uint64_t key = thread.key_of(cache_key(hook, frame));
    const Child& entry = parent->children.probe(key);
    if (entry.key != key) [[unlikely]]
        return open_slowly(thread, hook, frame);
    const uintptr_t stack = stack_of(frame, entry.site);
    if (thread.tree.frame_has_gone(*parent, stack)) [[unlikely]]
        return open_slowly(thread, hook, frame);

    Slot& slot = *entry.slot;
    route(frame, hook, entry.site);
    push(thread, slot, as_name(hook), stack);
    if (!slot.take_turn(thread.tree.settings().varies_calls)) {
        thread.skip(thread);
        return nullptr;
    }
    slot.call.ops = ops_at_entry(hook, frame);
    ++slot.node->begun;
    note_spent(thread, slot.costs, slot.call);
    return &slot.call;
}

// The slow path gets `told_ops`, which may be kOpsOfBegin, since its call need not be the top one.
[[gnu::always_inline]] inline void end_call(Thread& thread, const Hook& hook, uintptr_t stack, uint64_t ops,
                                            uint64_t told_ops) {
    thread.hook_stack = stack;
    thread.hook_ops = told_ops;
    end_unless_skipped(as_name(hook), ops, thread);
}

[[gnu::always_inline]] inline void end_call(Thread& thread, const Hook& hook, uintptr_t stack) {
    end_call(thread, hook, stack, thread.tree.top->call.ops, kOpsOfBegin);
}

// A call whose operations are its result began with none.
[[gnu::always_inline]] inline void end_with_result(Thread& thread, const Hook& hook, uintptr_t stack,
                                                   uint64_t result) {
    const uint64_t ops = hook.ops.of_result(result);
    if (hook.prelude != Prelude::lap)
        return end_call(thread, hook, stack, ops + thread.tree.top->call.ops, ops | ~hook.ops.result_mask());
    thread.lap_ops[hook.lap_number] += ops;
    thread.open_gate();
}

[[gnu::noinline]] Thread* end_lap(Thread& thread, const Hook& hook, const EntryFrame& frame) {
    const uint64_t ops = std::exchange(thread.lap_ops[hook.lap_number], ops_at_entry(hook, frame));
    end_call(thread, hook, stack_of(frame), ops, ops);
    return admit(true);
}

[[gnu::always_inline]] inline void charge(Thread& thread, Errand errand) {
    Ledger& ledger = thread.ledger;
    const uint32_t columns = thread.shape->columns;
    if (columns == 0) __builtin_unreachable();  // time has one
    for (uint32_t c = 0; c < columns; ++c) ledger.spent[c] += ledger.costs.of_errand(errand)[c];
}

[[gnu::noinline]] void charge_idle_probe() {
    Thread* thread = admit_if_set_up();
    if (thread == nullptr) return;
    charge(*thread, Errand::idle_probe);
    thread->open_gate();
}

[[gnu::noinline]] const Hook& hook_of_value_slowly(Thread& thread, const Hook& function,
                                                   const EntryFrame& frame) {
    // No path knows the function's own hook, so open_slowly() will let such a call pass.
    if (!is_on_own_stack(thread, stack_of(frame))) return function;
    pause(thread);
    const HiddenFromModels hidden;
    const Hook& hook = function.split->find_or_add(function, frame, thread.label_writer, thread.tid);
    charge(thread, Errand::slow_split);
    resume(thread);
    return hook;
}

[[gnu::noinline]] const Hook& hook_of_value(Thread& thread, const Hook& function, const EntryFrame& frame) {
    const Hook* hook = function.split->find(frame);
    if (hook == nullptr) return hook_of_value_slowly(thread, function, frame);
    charge(thread, Errand::split);
    return *hook;
}

}  // namespace

void prepare_hooked_calls(const Rules& rules) {
    arguments_are_read = rules.reads(Option::ops, OperandSource::argument);
    results_are_read = rules.reads(Option::ops, OperandSource::result);
    if (rules.reads_anything(Option::split)) prepare_peeking();
}

extern "C" void perfregion_hook_enter(EntryFrame& frame) {
    const Hook* hook = reinterpret_cast<const Hook*>(frame.callee);
    Thread* thread = thread_muting <= hook->heard_up_to ? admit(true) : nullptr;
    if (thread != nullptr && hook->prelude != Prelude::none) {
        if (hook->prelude == Prelude::lap) {
            thread = end_lap(*thread, *hook, frame);
        } else {
            hook = &hook_of_value(*thread, *hook, frame);
        }
    }
    if (thread == nullptr) [[unlikely]]
        return pass_unmeasured(frame, *hook);
    if (Call* call = open_call(*thread, *hook, frame)) return thread->reader->start(*call, *thread);
}

extern "C" void perfregion_hook_leave(const arch::ExitFrame& frame) {
    const Site& site =
        frame.site(perfregion_sites, reinterpret_cast<uintptr_t>(perfregion_stubs), PERFREGION_STUB_SIZE);
    const Hook& hook = *site.hook;
    Thread* thread = admit(false);
    if (thread == nullptr) [[unlikely]]
        return;
    // Otherwise no lap comes here.
    if (results_are_read) return end_with_result(*thread, hook, stack_of(frame, &site), frame.result());
    end_call(*thread, hook, stack_of(frame, &site));
}

extern "C" void perfregion_loop_begin(const Hook& hook, LoopFrame* frame_end) {
    Thread* thread = thread_muting <= hook.heard_up_to ? admit(true) : nullptr;
    if (thread == nullptr) [[unlikely]]
        return;
    if (Call* call = open_call(*thread, hook, frame_end[-1])) return thread->reader->start(*call, *thread);
}

// Other ways than the loop's may lead here. For them it does nothing, at one cost whatever the frame holds.
extern "C" void perfregion_loop_end(const Hook* hook, LoopFrame* frame_end) {
    LoopFrame& frame = frame_end[-1];
    const uint64_t index = stub_number(frame.return_address);
    const uint64_t is_stub = opaque(index < kStubs ? 1 : 0);
    const Site& site = perfregion_sites[index * is_stub];
    if (opaque(is_stub & (site.hook == hook ? 1 : 0)) == 0) return charge_idle_probe();
    frame.return_address = site.return_address;
    if (Thread* thread = admit(false)) [[likely]]
        end_call(*thread, *hook, stack_of(frame, &site));
}

void end_left_call(Thread& thread, const Hook& hook, uintptr_t stack) {
    end_call(thread, hook, stack, thread.tree.top->call.ops, ~hook.ops.result_mask());
}

}  // namespace perfregion
