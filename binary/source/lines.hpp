// From an address to its place in the source.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "binary/files/object.hpp"

namespace perfregion::binary {

struct SourceLine {
    std::string file;   // empty if unknown
    uint32_t line = 0;  // 0 if unknown
};

struct SourceFrame {
    std::string function;  // empty if unknown
    SourceLine place;
    bool is_inlined = false;  // into the next frame
};

// From a name in the unit's line table.
std::string source_path(Unit& unit, const char* file);
// That name, of the file with the call that was inlined. Null if unknown.
const char* call_file_of(Unit& unit, Dwarf_Die& inlined);

// At least one frame, innermost first.
std::vector<SourceFrame> frames_at(const Object& object, uint64_t address);

// Where the function at this address begins.
std::optional<SourceLine> opening_line(const Object& object, uint64_t address);

}  // namespace perfregion::binary
