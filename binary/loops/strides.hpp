// How a machine loop moves through memory, which shows whose iterations the lanes of its vectors are.
#pragma once
#include "binary/loops/loops.hpp"

namespace perfregion::binary {

// The bytes that one trip reads or writes as vectors, if it then skips some. None for a loop that leaves no
// gap, or whose vectors the programmer wrote.
std::optional<int64_t> column_width(const FunctionLoops& function, const MachineLoop& cycle);

// Whether one of its own instructions adds that many bytes to a pointer, or their elements to an index.
bool moves_on_by(const FlowGraph& graph, const MachineLoop& cycle, int64_t bytes);

}  // namespace perfregion::binary
