#include "preload/life/calibration.hpp"

#include <perfregion.h>

#include <algorithm>

#include "preload/regions/totals.hpp"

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

// Gives a thread a private tree and a blank ledger for as long as it lives.
class Rehearsal {
public:
    explicit Rehearsal(Thread& thread) : thread_(thread), tree_(thread.tree), ledger_(thread.ledger) {
        const uint32_t words = thread.shape->words;
        thread.tree = {};
        thread.ledger = {};
        thread.literals.forget_all();
        uint64_t* samples = thread.tree.plant(*thread.shape, nullptr, 0)
                                ? thread.tree.new_words(Ledger::kSamples * words)
                                : nullptr;
        if (samples == nullptr) return;
        thread.ledger.use_samples(samples, words);
        thread.open_gate();
        ready_ = true;
    }
    Rehearsal(const Rehearsal&) = delete;
    Rehearsal& operator=(const Rehearsal&) = delete;
    ~Rehearsal() {
        arch::take_flag(thread_.gates[thread_.reader->gate]);
        thread_.literals.forget_all();
        thread_.tree.release();
        thread_.tree = tree_;
        thread_.ledger = ledger_;
    }

    explicit operator bool() const { return ready_; }

    layout::NodeRecord* node(const char* name, const char* parent = nullptr) const {
        Tree& tree = thread_.tree;
        Slot* slot = tree.root();
        for (const char* text : {parent, name}) {
            if (text == nullptr || slot == nullptr) continue;
            Name* step = tree.name(text);
            slot = step != nullptr ? tree.child(*slot, *step) : nullptr;
        }
        return slot != nullptr ? slot->node : nullptr;
    }

private:
    Thread& thread_;
    Tree tree_;
    Ledger ledger_;
    bool ready_ = false;
};

constexpr uint32_t kFewestRounds = 3;
constexpr uint32_t kMostRounds = 16;
constexpr uint32_t kEmptiesInRound = 4;
constexpr uint64_t kNanosecondsForRounds = 500000;

// The readings of one region.
class Readings {
public:
    void watch(layout::NodeRecord* node) { node_ = node; }

    void add_last_call(const Shape& shape, bool disturbed) {
        if (node_ == nullptr) return;
        const uint64_t bank = node_->calls & 1;
        const auto growth = [bank](const auto& banks) {
            return static_cast<int64_t>(banks[bank] - banks[bank ^ 1]);
        };
        Reading& reading = readings_[count_++];
        reading.disturbed = disturbed;
        reading.counted = shape.always_counted;
        for (uint32_t g = 0; g < shape.groups; ++g) {
            const layout::GroupTotals& times = totals::groups_of(*node_, shape)[g];
            if (growth(times.running) == growth(times.enabled)) reading.counted |= shape.columns_of[g];
        }
        for (uint32_t c = 0; c < shape.columns; ++c) {
            const layout::ColumnTotals& column = totals::columns_of(*node_)[c];
            reading.values[c] = growth(column.raw) - growth(column.cost);
        }
    }

    struct Summary {
        bool known;
        uint64_t typical;
        uint64_t spread;
    };

    // The median of the calls that no context switch disturbed; if there are none, the least of the rest.
    Summary summary(uint32_t column) const {
        int64_t clean[kMostRounds * kEmptiesInRound];
        uint32_t size = 0;
        int64_t least = INT64_MAX;
        for (uint32_t i = 0; i < count_; ++i) {
            if ((readings_[i].counted >> column & 1) == 0) continue;
            least = std::min(least, readings_[i].values[column]);
            if (!readings_[i].disturbed) clean[size++] = readings_[i].values[column];
        }
        if (least == INT64_MAX) return {};
        if (size == 0) return {true, static_cast<uint64_t>(least), 0};
        std::sort(clean, clean + size);
        return {true, static_cast<uint64_t>(clean[(size - 1) / 2]),
                static_cast<uint64_t>(clean[size * 3 / 4] - clean[size / 4])};
    }

private:
    struct Reading {
        bool disturbed;
        uint64_t counted;
        int64_t values[layout::kMaxColumns];
    };
    layout::NodeRecord* node_ = nullptr;
    uint32_t count_ = 0;
    Reading readings_[kMostRounds * kEmptiesInRound];
};

class Trial {
public:
    Trial(Thread& thread, const Rehearsal& rehearsal)
        : thread_(thread), has_late_path_(thread.reader->gate == kTunedGate && thread.counters.by_page()) {
        run_round(1);
        empty_.watch(rehearsal.node("e"));
        nested_.watch(rehearsal.node("n"));
        crossed_first_.watch(rehearsal.node("a"));
        crossed_second_.watch(rehearsal.node("b", "a"));
        slow_.watch(rehearsal.node("s"));
        prompt_.watch(rehearsal.node("p"));
        late_.watch(rehearsal.node("p"));
    }

    void run_round(uint32_t empties) {
        for (uint32_t i = 0; i < empties; ++i) run(empty, empty_);
        run(nested, nested_);
        run(crossed, crossed_first_, crossed_second_);
        run(nested_slowly, slow_);
        if (!has_late_path_) return;
        uint32_t unrelated = 0;
        run([&] { poking(unrelated); }, prompt_);
        run([&] { poking(thread_.view.leader_lock); }, late_);
    }

    bool conclude(uint32_t column, Calibration& result) const {
        const Readings::Summary overhead = empty_.summary(column);
        bool known = overhead.known;
        const auto beyond = [&](const Readings& readings, uint64_t base) {
            const Readings::Summary summary = readings.summary(column);
            known = known && summary.known;
            return summary.known && static_cast<int64_t>(summary.typical - base) > 0 ? summary.typical - base
                                                                                     : 0;
        };
        Cost& cost = result.costs[column];
        cost.overhead = overhead.typical;
        cost.pair = beyond(nested_, cost.overhead);
        cost.fast_begin = beyond(crossed_first_, cost.overhead);
        cost.slow_end = beyond(crossed_second_, cost.overhead);
        cost.slow_begin = beyond(slow_, cost.overhead + cost.slow_end);
        cost.late_read = has_late_path_ ? beyond(late_, prompt_.summary(column).typical) : 0;
        cost.last_pause = thread_.ledger.costs[column].last_pause;
        result.spread[column] = overhead.spread;
        return known;
    }

private:
    template <class Scenario, class... Results>
    void run(Scenario scenario, Results&... results) {
        const uint32_t before = thread_.counters.disturbances();
        scenario();
        (results.add_last_call(*thread_.shape, thread_.counters.disturbances() != before), ...);
    }

    Thread& thread_;
    bool has_late_path_;
    Readings empty_, nested_, crossed_first_, crossed_second_, slow_, prompt_, late_;
};

// Time and software events go with turn 0.
uint64_t columns_of_turn(const Shape& shape, uint32_t turn) {
    uint64_t columns = turn == 0 ? 1U << layout::kTimeColumn : 0;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const GroupPlan& group = shape.plan->groups[g];
        if ((group.source == Source::hardware ? group.turn : 0) == turn) columns |= shape.columns_of[g];
    }
    return columns;
}

}  // namespace

void calibrate(Thread& thread, Calibration& result) {
    const Rehearsal rehearsal(thread);
    if (!rehearsal) return;
    const Shape& shape = *thread.shape;
    // Under multiplexing, each turn has the hardware to itself while it is calibrated.
    const bool takes_turns =
        shape.plan->turns > 1 && thread.counters.working() && !thread.counters.borrowed();
    bool complete = true;
    for (uint32_t turn = 0; turn < (takes_turns ? shape.plan->turns : 1); ++turn) {
        if (takes_turns) thread.counters.count_only(turn);
        Trial trial(thread, rehearsal);
        const uint64_t deadline = clock::nanoseconds() + kNanosecondsForRounds;
        for (uint32_t round = 0;
             round < kFewestRounds || (round < kMostRounds && clock::nanoseconds() < deadline); ++round) {
            trial.run_round(kEmptiesInRound);
        }
        const uint64_t columns = takes_turns ? columns_of_turn(shape, turn) : UINT64_MAX;
        for (uint32_t c = 0; c < shape.columns; ++c) {
            if ((columns >> c & 1) != 0) complete = trial.conclude(c, result) && complete;
        }
    }
    if (takes_turns) thread.counters.count_only(Counters::kAllTurns);
    result.complete = complete && !thread.counters.needs_repair();
}

uint64_t ticks_for_a_pair(Thread& thread, const clock::Clock& clock) {
    const Rehearsal rehearsal(thread);
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; rehearsal && attempt < 6; ++attempt) {
        const uint64_t before = clock.ticks();
        empty();
        least = std::min(least, clock.ticks() - before);
    }
    return least;
}

}  // namespace perfregion
