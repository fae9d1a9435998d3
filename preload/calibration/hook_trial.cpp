#include "preload/calibration/hook_trial.hpp"

#include <perfregion.h>

#include "preload/sites/split.hpp"

// In common/arch/hooks/.
extern "C" {
void perfregion_trial_hooked();
void perfregion_trial_empty();
void perfregion_trial_resume_empty();
void perfregion_trial_resume_settling();
// Only where there are probes.
[[gnu::weak]] void perfregion_trial_loop();
[[gnu::weak]] void perfregion_trial_settling_loop();
[[gnu::weak]] void perfregion_trial_settling_caller();
[[gnu::weak]] void perfregion_trial_idle_probe();

const perfregion::Hook* perfregion_trial_hook;

// A name built at run time sends the calls around it to the slow path.
void perfregion_trial_settling() {
    static char name[] = "r";
    perfregion_begin(name);
    perfregion_end(name);
}
}

namespace perfregion {
namespace {

using Function = void (*)();

// Every call is from one place, so that all use one site.
[[gnu::noinline]] void around(Function function, int calls) {
    asm("" : "+r"(function), "+r"(calls));
    perfregion_begin("w");
    for (; calls != 0; --calls) {
        asm("" : "+r"(calls));
        function();
    }
    perfregion_end("w");
}

// A lap ends with the next call.
[[gnu::noinline]] void call_twice(Function function) {
    asm("" : "+r"(function));
    function();
    function();
    asm volatile("");
}

// The functions that one origin's scenarios call.
struct TrialFunctions {
    Function hooked;
    // A call that ends on the slow path: the first lap in a region does, and so does one that settles.
    Function slow_hooked;
    Function slow_plain;
    Function slow_original;
};

TrialFunctions functions_for(Origin origin) {
    if (origin == Origin::loop)
        return {perfregion_trial_loop, perfregion_trial_settling_loop, perfregion_trial_settling_caller,
                nullptr};
    if (traits_of(origin).ends_at_next_begin) {
        return {perfregion_trial_hooked, perfregion_trial_hooked, perfregion_trial_empty,
                perfregion_trial_resume_empty};
    }
    return {perfregion_trial_hooked, perfregion_trial_hooked, perfregion_trial_settling,
            perfregion_trial_resume_settling};
}

// One that the cache does not hold. Keys must differ in the bits that no address has: otherwise a call finds
// the entry of a call nearby, and returns there.
uint64_t unused_key() {
    static uint64_t keys = 0;
    return (1 + keys++ % 0xffff) << 48;
}

uintptr_t address_of(Function function) { return reinterpret_cast<uintptr_t>(function); }

}  // namespace

HookTrial::HookTrial(const ScratchTree& scratch, Origin origin, bool with_skipping, bool with_splitting)
    : scratch_(scratch), origin_(origin), with_splitting_(with_splitting), hook_(hooks[index_of(origin)]) {
    hook_.name = "t";
    hook_.key = unused_key();
    hook_.origin = origin;
    hook_.prelude = usual_prelude(origin);
    hook_.lap_number = kMaxLaps;
    hook_.heard_up_to = Muting::all;
    perfregion_trial_hook = &hook_;
    run_round(1);
    empty_.watch(scratch.slot(as_name(hook_), "o"));
    for (Readings* readings :
         {&plain_once_, &once_, &plain_fast_, &fast_, &uncached_, &skipped_, &idle_, &split_, &slow_split_}) {
        readings->watch(scratch.slot("w"));
    }
    if (with_skipping) to_skip_ = scratch.slot(as_name(hook_), "w");
}

// The bare `ret` stands for the jump back into a real function, so that the function's own `ret` counts.
template <class Work>
void HookTrial::with_empty_function(Work work) {
    hook_.original = address_of(perfregion_trial_empty);
    perfregion_begin("o");
    const auto twice = [hooked = functions_for(origin_).hooked] { call_twice(hooked); };
    twice();
    work(twice);
    perfregion_end("o");
}

bool HookTrial::insist() {
    if (!empty_.has_undisturbed())
        with_empty_function([&](auto twice) { insist_on(scratch_, in_bracket(), twice, empty_); });
    return empty_.has_undisturbed() || !scratch_.thread().counters.by_page();
}

void HookTrial::run_round(uint32_t empties) {
    with_empty_function([&](auto twice) {
        for (uint32_t i = 0; i < empties; ++i) observe(scratch_, in_bracket(), twice, empty_);
    });

    const auto run = [&](Function function, int calls, Readings& readings) {
        observe(
            scratch_, {}, [=] { around(function, calls); }, readings);
    };
    const TrialFunctions functions = functions_for(origin_);
    hook_.original = address_of(functions.slow_original);
    run(functions.slow_plain, 1, plain_once_);
    hook_.key = unused_key();
    run(functions.slow_hooked, 1, uncached_);
    run(functions.slow_hooked, 1, once_);

    // A call that ends on the fast path: a lap needs another before it.
    hook_.original = address_of(perfregion_trial_resume_empty);
    const int calls = traits_of(origin_).ends_at_next_begin ? 2 : 1;
    run(perfregion_trial_empty, calls, plain_fast_);
    run(functions.hooked, calls, fast_);
    if (origin_ == Origin::loop) run(perfregion_trial_idle_probe, 1, idle_);
    const auto run_split = [&](bool is_slow, Readings& readings) {
        Split split(hook_, is_slow);
        hook_.split = &split;
        hook_.prelude = Prelude::split;
        run(functions.hooked, 1, readings);
        hook_.prelude = Prelude::none;
        hook_.split = nullptr;
    };
    if (with_splitting_) {
        run_split(false, split_);
        run_split(true, slow_split_);
    }
    if (to_skip_ == nullptr) return;
    to_skip_->to_skip = 1;
    run(functions.hooked, calls, skipped_);
}

bool HookTrial::conclude(uint32_t column, Calibration& result) const {
    Differences in(column);
    Cost& cost = result.costs.of[index_of(origin_)][column];
    const uint64_t plain = in.typical(plain_once_);
    const uint64_t fast_begin_and_slow_end = in.beyond(once_, plain);
    const uint64_t base =
        in.typical(plain_fast_) + (traits_of(origin_).ends_at_next_begin ? fast_begin_and_slow_end : 0);
    cost.overhead = in.beyond(empty_, 0);
    cost.pair = in.beyond(fast_, base);
    cost.skipped_pair = to_skip_ != nullptr ? in.beyond(skipped_, base) : 0;
    // Hooked calls do not cross, so only the sums matter. A begin is about a third of a pair.
    cost.fast_begin = std::min(cost.pair / 3, fast_begin_and_slow_end);
    cost.slow_end = fast_begin_and_slow_end - cost.fast_begin;
    cost.slow_begin = in.typical(uncached_) - plain - cost.slow_end;
    if (origin_ == Origin::loop) result.costs.of_errand(Errand::idle_probe)[column] = in.beyond(idle_, base);
    if (with_splitting_) {
        result.costs.of_errand(Errand::split)[column] = in.beyond(split_, in.typical(fast_));
        result.costs.of_errand(Errand::slow_split)[column] = in.beyond(slow_split_, in.typical(fast_));
    }
    result.spreads[index_of(origin_)][column] = {in.spread(empty_), in.spread_or_doubt(fast_)};
    return in.all_known();
}

}  // namespace perfregion
