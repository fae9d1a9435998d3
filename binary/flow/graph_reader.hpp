// From an object's code to the graphs of its functions. x86-64 only.
#pragma once
#include <map>
#include <set>

#include "binary/flow/callees.hpp"
#include "binary/flow/graph.hpp"
#include "binary/patching/references.hpp"

namespace perfregion::binary {

class GraphReader {
public:
    // It makes one pass over the object's code.
    explicit GraphReader(const Object& object);

    // With its cold parts. It errs towards more edges, and has a doubt where it cannot.
    FlowGraph graph_of(const Function& function) const;

private:
    class Builder;

    const Object& object_;
    Callees callees_;
    std::map<uint64_t, uint64_t> pointers_;  // that the loader fills in: where, and with what
    std::set<uint64_t> pointed_to_;
};

}  // namespace perfregion::binary
