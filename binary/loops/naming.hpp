// Which loop of the source a machine loop was made from. No debug information says so.
#pragma once
#include <set>

#include "binary/flow/nest.hpp"
#include "binary/source/code_map.hpp"

namespace perfregion::binary {

struct LoopName {
    size_t scope = 0;
    const SourceFile* file = nullptr;
    uint32_t line = 0;                         // 0: it has no name
    const LoopStatement* statement = nullptr;  // if the source is at hand and shows one
    std::set<uint32_t> deciding_lines;         // on which it is decided whether to go round again

    bool is_same_loop(const LoopName& other) const {
        return line != 0 && scope == other.scope && file == other.file && line == other.line;
    }
};

// `outer` are the names of the machine loops around it.
LoopName name_of_loop(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop,
                      const std::vector<const LoopName*>& outer);

// In the scope and the file of that name.
bool is_on_lines(const CodeMap& map, const LoopName& name, NodeId id, Lines lines);

// The one that a line begins, or else the innermost that it is in; or null.
const LoopStatement* statement_meant(const SourceFile& file, uint32_t line);

}  // namespace perfregion::binary
