// Follows the program's threads and mappings through time, and adds each sample to the sums once.
#pragma once
#include <optional>
#include <unordered_map>
#include <utility>

#include "cli/run/sampling/address_space.hpp"
#include "cli/run/sampling/records.hpp"
#include "cli/run/sampling/stacks.hpp"
#include "cli/run/sampling/sums.hpp"

namespace perfregion::sampling {

class Attribution {
public:
    explicit Attribution(CodeFiles files) : files_(std::move(files)) {}

    // In the order of their times.
    void apply(const Record& record);

    const Sums& sums() const { return sums_; }
    StackCounts take_stacks() { return stacks_.take(); }
    bool every_thread_has_a_ring() const;
    // The rings whose samples no longer count, since this was last called.
    std::vector<RingOwnerPointer> take_retired() { return std::exchange(retired_, {}); }
    // For each sample from a thread's ring: more than 1 if the launcher sampled that thread as well.
    double interrupts_for_a_sample() const;

private:
    struct Process {
        AddressSpace space;
        std::unordered_map<pid_t, RingOwnerPointer> threads;  // null for one that has no ring
        // If not, the inherited events do not reach it, as with a rank that a daemon started.
        bool is_descendant = false;
        std::optional<uint64_t> looked_at;  // when /proc was last read
    };

    void handle(const Record& record, const Sample& sample);
    void handle(const Record& record, const Lost& lost);
    void handle(const Record& record, const Mapped& mapped);
    void handle(const Record& record, const OwnCode& code);
    void handle(const Record& record, const Started& started);
    void handle(const Record& record, const Executed& executed);
    void handle(const Record& record, const Ended& ended);
    void handle(const Record& record, const RingBegan& began);
    void handle(const Record& record, const RingEnded& ended);

    void retire(RingOwnerPointer ring);
    Code find_code(const Record& record, Process& process, uint64_t address);

    CodeFiles files_;
    std::unordered_map<pid_t, Process> processes_;
    Sums sums_;
    StackCounter stacks_;
    std::vector<RingOwnerPointer> retired_;
    bool has_seen_a_ring_ = false;
    uint64_t ring_samples_ = 0;
    uint64_t duplicates_ = 0;
};

}  // namespace perfregion::sampling
