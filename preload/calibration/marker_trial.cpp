#include "preload/calibration/marker_trial.hpp"

#include <perfregion.h>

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

[[gnu::noinline]] void poking(volatile uint32_t& lock) {
    perfregion_begin("p");  // late_read more if `lock` is the one that end() checks
    lock = 1;               // a lock at rest is even
    perfregion_end("p");
}

}  // namespace

void run_empty_region() { empty(); }

MarkerTrial::MarkerTrial(const Rehearsal& rehearsal, bool with_skipping)
    : thread_(rehearsal.thread()),
      has_late_path_(thread_.reader->gate == kTunedGate && thread_.counters.by_page()) {
    run_round(1);
    empty_.watch(rehearsal.slot("e"));
    nested_.watch(rehearsal.slot("n"));
    crossed_first_.watch(rehearsal.slot("a"));
    crossed_second_.watch(rehearsal.slot("b", "a"));
    slow_.watch(rehearsal.slot("s"));
    prompt_.watch(rehearsal.slot("p"));
    late_.watch(rehearsal.slot("p"));
    skipped_.watch(rehearsal.slot("n"));
    if (with_skipping) to_skip_ = rehearsal.slot("e", "n");
}

void MarkerTrial::run_round(uint32_t empties) {
    for (uint32_t i = 0; i < empties; ++i) observe_bracket(thread_, empty, empty_);
    observe(thread_, nested, nested_);
    observe(thread_, crossed, crossed_first_, crossed_second_);
    observe(thread_, nested_slowly, slow_);
    if (to_skip_ != nullptr) {
        to_skip_->to_skip = 1;
        observe(thread_, nested, skipped_);
    }
    if (!has_late_path_) return;
    observe_bracket(
        thread_, [&] { poking(unrelated_); }, prompt_);
    observe_bracket(
        thread_, [&] { poking(thread_.view.leader_lock); }, late_, 1);
}

void MarkerTrial::insist() {
    insist_on_bracket(thread_, empty, empty_);
    // With no undisturbed call, the overhead must be the least that the program's calls can read.
    if (!empty_.has_undisturbed() && has_late_path_) {
        thread_.ledger.late_read_unknown = true;
        empty_.forget();
        insist_on_bracket(thread_, empty, empty_);
    }
    if (!has_late_path_ || !empty_.has_undisturbed()) return;
    insist_on_bracket(
        thread_, [&] { poking(unrelated_); }, prompt_);
    insist_on_bracket(
        thread_, [&] { poking(thread_.view.leader_lock); }, late_, 1);
}

bool MarkerTrial::conclude(uint32_t column, Calibration& result) const {
    Differences in(column);
    Cost& cost = result.costs[static_cast<uint32_t>(Origin::marker)][column];
    cost.overhead = in.beyond(empty_, 0);
    cost.pair = in.beyond(nested_, cost.overhead);
    cost.fast_begin = in.beyond(crossed_first_, cost.overhead);
    cost.slow_end = in.beyond(crossed_second_, cost.overhead);
    cost.slow_begin = in.beyond(slow_, cost.overhead + cost.slow_end);
    result.late_read_unknown = !prompt_.has_undisturbed() || !late_.has_undisturbed();
    cost.late_read = result.late_read_unknown ? 0 : in.beyond(late_, in.typical(prompt_));
    cost.skipped_pair = to_skip_ != nullptr ? in.beyond(skipped_, cost.overhead) : 0;
    result.last_pause[column] = thread_.ledger.last_pause[column];
    result.spread[column] = empty_.summary(column).spread;
    return in.all_known();
}

}  // namespace perfregion
