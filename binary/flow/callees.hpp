// Which calls return never, or twice.
#pragma once
#include <unordered_map>

#include "binary/code/instruction.hpp"
#include "binary/files/object.hpp"

namespace perfregion::binary {

class Callees {
public:
    explicit Callees(const Object& object);

    // Each takes a call or a tail call, and says no in doubt.
    bool never_returns(const Instruction& call, int depth = 0) const;
    bool returns_twice(const Instruction& call) const;

private:
    // Without leading underscores. Empty if unknown.
    std::string_view name_of(const Instruction& call) const;
    bool code_never_returns(uint64_t entry, int depth) const;

    const Object& object_;
    std::unordered_map<uint64_t, std::string_view> imports_;  // by slot
    mutable std::unordered_map<uint64_t, bool> verdicts_;     // of code_never_returns()
};

}  // namespace perfregion::binary
