#include "preload/calibration/marker_trial.hpp"

#include <perfregion.h>

#include "preload/bracket/settling.hpp"

namespace perfregion {
namespace {

// The scenarios. With no cost subtracted but the measured pauses, each region reads as its comment says.

[[gnu::noinline]] void empty() {
    perfregion_begin("e");  // overhead
    perfregion_end("e");
}

[[gnu::noinline]] void nested() {
    perfregion_begin("n");  // overhead + pair
    perfregion_begin("e");
    perfregion_end("e");
    perfregion_end("n");
}

[[gnu::noinline]] void crossed() {
    perfregion_begin("a");  // overhead + fast_begin
    perfregion_begin("b");  // overhead + slow_end
    perfregion_end("a");
    perfregion_end("b");
}

char run_time_name[] = "e";

[[gnu::noinline]] void nested_slowly() {
    perfregion_begin("s");  // overhead + slow_begin + slow_end
    perfregion_begin(run_time_name);
    perfregion_end(run_time_name);
    perfregion_end("s");
}

// These three take a detour if `lock` is the view's. A lock at rest is even.

[[gnu::noinline]] void poking(volatile uint32_t& lock) {
    perfregion_begin("p");  // overhead + the store
    lock = 1;
    perfregion_end("p");
}

[[gnu::noinline]] void poking_before_begin(volatile uint32_t& lock) {
    perfregion_begin("f");  // as "p" + fast_begin + slow_end
    lock = 1;
    perfregion_begin("e");
    perfregion_end("e");
    perfregion_end("f");
}

[[gnu::noinline]] void poking_before_slow_begin(volatile uint32_t& lock) {
    perfregion_begin("q");  // as "p" + slow_begin + slow_end
    lock = 1;
    perfregion_begin(run_time_name);
    perfregion_end(run_time_name);
    perfregion_end("q");
}

// Each detour makes system calls, so they get fewer rounds.
constexpr uint32_t kRoundsWithDetours = 5;

}  // namespace

void run_empty_region() { empty(); }

MarkerTrial::MarkerTrial(const ScratchTree& scratch, bool with_skipping)
    : scratch_(scratch), thread_(scratch.thread()) {
    run_round(1);
    empty_.watch(scratch.slot("e"));
    nested_.watch(scratch.slot("n"));
    crossed_first_.watch(scratch.slot("a"));
    crossed_second_.watch(scratch.slot("b", "a"));
    slow_.watch(scratch.slot("s"));
    skipped_.watch(scratch.slot("n"));
    prompt_.watch(scratch.slot("p"));
    readings_of(Detour::stale_end).watch(scratch.slot("p"));
    readings_of(Detour::interrupted_end).watch(scratch.slot("p"));
    readings_of(Detour::stale_fast_begin).watch(scratch.slot("f"));
    readings_of(Detour::stale_slow_begin).watch(scratch.slot("q"));
    readings_of(Detour::start_by_read).watch(scratch.slot("e"));
    if (with_skipping) to_skip_ = scratch.slot("e", "n");
}

template <class Visit>
void MarkerTrial::for_each_view_bracket(Visit visit) {
    View& view = thread_.view;
    const auto poke = [](volatile uint32_t& word) { return [&word] { poking(word); }; };
    visit(in_bracket(), poke(unrelated_), prompt_);
    visit(in_bracket(tag_of(Detour::stale_end)), poke(view.group.leader_lock),
          readings_of(Detour::stale_end));
    if (view.size() != 0) {
        visit(in_bracket(tag_of(Detour::interrupted_end)), poke(view.group.lock_sum),
              readings_of(Detour::interrupted_end));
    }
    const auto without_pages = [&] {
        view.refuses_pages = true;
        view.group.invalidate();
        empty();
        view.refuses_pages = false;
        settle(thread_);
        view.renew();
    };
    visit(in_bracket(tag_of(Detour::start_by_read) + tag_of(Detour::stale_end)), without_pages,
          readings_of(Detour::start_by_read));
}

void MarkerTrial::run_detours() {
    volatile uint32_t& lock = thread_.view.group.leader_lock;
    observe(
        scratch_, {tag_of(Detour::stale_fast_begin)}, [&] { poking_before_begin(lock); },
        readings_of(Detour::stale_fast_begin));
    observe(
        scratch_, {tag_of(Detour::stale_slow_begin)}, [&] { poking_before_slow_begin(lock); },
        readings_of(Detour::stale_slow_begin));
    for_each_view_bracket([&](Expected expected, auto scenario, Readings& readings) {
        observe(scratch_, expected, scenario, readings);
    });
}

void MarkerTrial::run_round(uint32_t empties) {
    for (uint32_t i = 0; i < empties; ++i) observe(scratch_, in_bracket(), empty, empty_);
    observe(scratch_, {}, nested, nested_);
    observe(scratch_, {}, crossed, crossed_first_, crossed_second_);
    observe(scratch_, {}, nested_slowly, slow_);
    if (to_skip_ != nullptr) {
        to_skip_->to_skip = 1;
        observe(scratch_, {}, nested, skipped_);
    }
    if (thread_.counters.by_page() && rounds_++ <= kRoundsWithDetours) run_detours();
}

// These are longer, and may never fit between two switches.
void MarkerTrial::insist_on_parents() {
    volatile uint32_t& lock = thread_.view.group.leader_lock;
    insist_on(scratch_, {}, nested, nested_);
    insist_on(scratch_, {}, crossed, crossed_first_);
    insist_on(scratch_, {}, crossed, crossed_second_);
    insist_on(scratch_, {}, nested_slowly, slow_);
    insist_on(
        scratch_, {tag_of(Detour::stale_fast_begin)}, [&] { poking_before_begin(lock); },
        readings_of(Detour::stale_fast_begin));
    insist_on(
        scratch_, {tag_of(Detour::stale_slow_begin)}, [&] { poking_before_slow_begin(lock); },
        readings_of(Detour::stale_slow_begin));
}

bool MarkerTrial::insist() {
    insist_on(scratch_, in_bracket(), empty, empty_);
    if (!thread_.counters.by_page()) return true;
    bool calm = empty_.has_undisturbed();
    for_each_view_bracket([&](Expected expected, auto scenario, Readings& readings) {
        if (calm) insist_on(scratch_, expected, scenario, readings);
        calm = calm && readings.has_undisturbed();
    });
    if (calm) insist_on_parents();
    return calm;
}

// These may be negative: a detour also leaves out some of the usual way.
void MarkerTrial::conclude_detours(Differences& in, uint32_t column, Costs& costs) const {
    const Cost& cost = costs.of[index_of(Origin::marker)][column];
    const auto set = [&](Detour detour, uint64_t without) {
        const auto index = static_cast<uint32_t>(detour);
        costs.detours[index][column] = in.typical(detours_[index]) - without;
        return costs.detours[index][column];
    };
    const uint64_t prompt = in.typical(prompt_);
    const uint64_t stale_end = set(Detour::stale_end, prompt);
    if (thread_.view.size() != 0) set(Detour::interrupted_end, prompt);
    set(Detour::stale_fast_begin, prompt + cost.fast_begin + cost.slow_end);
    set(Detour::stale_slow_begin, prompt + cost.slow_begin + cost.slow_end);
    set(Detour::start_by_read, cost.overhead + stale_end);
}

bool MarkerTrial::conclude(uint32_t column, Calibration& result) const {
    constexpr auto kOrigin = index_of(Origin::marker);
    Differences in(column);
    Cost& cost = result.costs.of[kOrigin][column];
    cost.overhead = in.beyond(empty_, 0);
    cost.pair = in.beyond(nested_, cost.overhead);
    cost.fast_begin = in.beyond(crossed_first_, cost.overhead);
    cost.slow_end = in.beyond(crossed_second_, cost.overhead);
    cost.slow_begin = in.beyond(slow_, cost.overhead + cost.slow_end);
    cost.skipped_pair = to_skip_ != nullptr ? in.beyond(skipped_, cost.overhead) : 0;
    if (thread_.counters.by_page()) conclude_detours(in, column, result.costs);
    result.last_pause[column] = thread_.ledger.last_pause[column];
    result.spreads[kOrigin][column] = {in.spread(empty_), in.spread_or_doubt(nested_)};
    return in.all_known();
}

}  // namespace perfregion
