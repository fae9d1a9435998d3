// The loops of one file of code, read as they are asked for.
#pragma once
#include <memory>

#include "binary/flow/graph_reader.hpp"
#include "binary/loops/loops.hpp"
#include "binary/loops/pattern.hpp"

namespace perfregion::binary {

// Null, or why no loop of this object can be found.
const char* obstacle_to_loops(const Object& object);

struct LoopCopy {
    Function function;
    const FunctionLoops* among;
    size_t index;

    const Loop& loop() const { return among->loops[index]; }
    uint64_t address() const { return among->graph[loop().header].address; }
};

// What names them on a command line.
std::string loop_pattern(const Object& object, const LoopCopy& copy);
std::string function_pattern(const Object& object, const Function& function);

bool is_searched_for(const LoopPattern& pattern, const Object& object);

// What a pattern names in one object.
struct LoopMatch {
    std::vector<LoopCopy> copies;
    // The source files of that name that have code. With more than one, there is no copy.
    std::vector<std::string> files;
    // Why the copies' runs would not be all those of the source's loop, as a clause; or empty. An address
    // names
    // the machine's loop, and has none.
    std::string doubt;
};

class ObjectLoops {
public:
    explicit ObjectLoops(const Object& object) : object_(object), mapper_(object) {}

    const Object& object() const { return object_; }
    const SourceFile& source(const std::string& path) { return mapper_.file_at(path); }

    // It lasts as long as this does.
    const FunctionLoops& of(const Function& function);
    // The innermost.
    std::optional<LoopCopy> at(uint64_t address);
    LoopMatch match(const LoopPattern& pattern);

    struct Row {
        uint32_t line;
        uint64_t address;
    };
    // Those of the line tables that are of the files that the pattern names, by path.
    const std::map<std::string, std::vector<Row>>& rows_for(const LoopPattern& pattern);

private:
    void match_in_file(const SourceFile& file, uint32_t line, std::span<const Row> rows, LoopMatch& match);

    const Object& object_;
    CodeMapper mapper_;
    std::optional<GraphReader> graphs_;
    std::map<uint64_t, FunctionLoops> functions_;
    std::map<std::string, std::map<std::string, std::vector<Row>>> rows_;  // by the pattern's file
};

}  // namespace perfregion::binary
