// Running markers for their own sake.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

// Gives a thread a private tree and a blank ledger for as long as it lives.
class Rehearsal {
public:
    explicit Rehearsal(Thread& thread) : thread_(thread), tree_(thread.tree), ledger_(thread.ledger) {
        const uint32_t words = thread.shape->words;
        thread.tree = {};
        thread.ledger = {};
        thread.forget_literals();
        const auto& costs = thread.ledger.costs;
        const bool planted = thread.tree.plant({thread.shape,
                                                nullptr,
                                                0,
                                                {costs[0], costs[1], costs[2]},
                                                {0, 1},
                                                0,
                                                thread.reader->keeps_series});
        uint64_t* samples = planted ? thread.tree.new_words(Ledger::kSamples * words) : nullptr;
        if (samples == nullptr) return;
        thread.ledger.use_samples(samples, words);
        thread.open_gate();
        ready_ = true;
    }
    Rehearsal(const Rehearsal&) = delete;
    Rehearsal& operator=(const Rehearsal&) = delete;
    ~Rehearsal() {
        arch::take_flag(thread_.gates[thread_.reader->gate]);
        thread_.forget_literals();
        thread_.tree.release();
        thread_.tree = tree_;
        thread_.ledger = ledger_;
    }

    Thread& thread() const { return thread_; }
    explicit operator bool() const { return ready_; }

    Slot* slot(const char* name, const char* parent = nullptr) const {
        Tree& tree = thread_.tree;
        Slot* slot = tree.root();
        for (const char* text : {parent, name}) {
            if (text == nullptr || slot == nullptr) continue;
            Name* step = tree.name(text);
            slot = step != nullptr ? tree.child(*slot, *step) : nullptr;
        }
        return slot;
    }

private:
    Thread& thread_;
    Tree tree_;
    Ledger ledger_;
    bool ready_ = false;
};

}  // namespace perfregion
