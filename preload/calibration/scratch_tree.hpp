// Running markers for their own sake.
#pragma once
#include <utility>

#include "preload/bracket/thread.hpp"

namespace perfregion {

// Gives a thread a private tree and a blank ledger for as long as it lives.
class ScratchTree {
public:
    // With `varies`, markers choose their next call as under --every.
    ScratchTree(Thread& thread, uint32_t core_type, bool varies)
        : thread_(thread),
          tree_(thread.tree),
          ledger_(thread.ledger),
          core_type_(core_type),
          most_waiting_bytes_(std::exchange(thread.owner_notes.most_waiting_bytes, UINT64_MAX)) {
        const uint32_t words = thread.shape->words;
        thread.tree = {};
        thread.ledger = {};
        const bool planted = thread.tree.plant({thread.shape,
                                                nullptr,
                                                0,
                                                thread.ledger.costs.of,
                                                {0, 1},
                                                nullptr,
                                                0,
                                                varies,
                                                0,
                                                thread.reader->keeps_series});
        uint64_t* snapshots = planted ? thread.tree.new_words(Ledger::kSnapshots * words) : nullptr;
        if (snapshots == nullptr) return;
        thread.ledger.use_snapshots(snapshots, words);
        thread.open_gate();
        ready_ = true;
    }
    ScratchTree(const ScratchTree&) = delete;
    ScratchTree& operator=(const ScratchTree&) = delete;
    ~ScratchTree() {
        arch::take_flag(thread_.gates[thread_.reader->gate]);
        // Its own calls may have changed what the program's are allowed.
        if (thread_.slow_path_only) thread_.forget_children();
        thread_.tree.release();
        thread_.tree = tree_;
        thread_.ledger = ledger_;
        thread_.owner_notes.most_waiting_bytes = most_waiting_bytes_;
    }

    Thread& thread() const { return thread_; }
    // Those that run on the core type that is being calibrated, and on the others.
    GroupSet groups_here() const { return thread_.shape->groups_on[core_type_]; }
    GroupSet groups_elsewhere() const {
        GroupSet groups = 0;
        for (const GroupSet on_one_type : thread_.shape->groups_on) groups |= on_one_type;
        return groups & ~groups_here();
    }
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
    uint32_t core_type_;
    uint64_t most_waiting_bytes_;  // no ring is drained meanwhile
    bool ready_ = false;
};

}  // namespace perfregion
