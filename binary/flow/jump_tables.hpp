// Which table each indirect jump goes through, by following constants and table entries in the registers.
#pragma once
#include <map>

#include "binary/flow/graph.hpp"

namespace perfregion::binary {

struct JumpTable {
    uint64_t address;
    bool is_relative;  // it has 32-bit distances from its own start, and otherwise addresses
};

// Of the jumps that the graph's edges reach, those for which one table holds on every way there.
std::map<NodeId, JumpTable> find_jump_tables(const FlowGraph& graph);

}  // namespace perfregion::binary
