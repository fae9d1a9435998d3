// What is known of a thread's memory, until a system call may have changed the mappings.
#pragma once
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tests/steppmu/instruction.hpp"

class Memory {
public:
    enum Access : uint64_t { read, write, execute };

    const Instruction& instruction(const Tracee& tracee, uint64_t at) {
        const auto known = code_.find(at);
        return (known != code_.end() ? known : code_.emplace(at, decode(tracee, at)).first)->second;
    }

    // Whether the thread itself has made such an access before. It must make the first, so that page
    // faults and signals are its own.
    bool proven(Access access, uint64_t at, uint64_t size) {
        const uint64_t first = key(access, at);
        const uint64_t last = key(access, at + size - 1);
        if (proven_.contains(first) && (last == first || proven_.contains(last))) return true;
        on_trial_.insert(on_trial_.end(), {first, last});
        return false;
    }

    void end_trial(bool retired) {
        if (retired) proven_.insert(on_trial_.begin(), on_trial_.end());
        on_trial_.clear();
    }

private:
    static uint64_t key(Access access, uint64_t at) { return (at & ~uint64_t{4095}) | access; }

    std::unordered_map<uint64_t, Instruction> code_;
    std::unordered_set<uint64_t> proven_;
    std::vector<uint64_t> on_trial_;
};
