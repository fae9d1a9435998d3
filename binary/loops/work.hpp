// Finds the runs of a source loop that the compiler has left no loop of, as where it knew the number of
// trips.
#pragma once
#include "binary/loops/loops.hpp"

namespace perfregion::binary {

// The places in the source at which a loop's iterations load, store or call.
class LoopWork {
public:
    // Each is a copy of the same loop of the source.
    void add(const FunctionLoops& function, const Loop& loop);

    Lines lines() const;
    bool is_done_outside_loops(const FunctionLoops& function) const;

private:
    LoopName name_;
    std::set<Position> accesses_;
    std::set<Position> effects_;  // stores and calls: a load may be hoisted, but these belong to an iteration
};

}  // namespace perfregion::binary
