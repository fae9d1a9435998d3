// A place in a program's code. What is not known is empty.
#pragma once
#include <cstdint>
#include <optional>
#include <string>

namespace perfregion {

struct Frame {
    std::string function;
    std::string file;
    std::optional<uint32_t> line;
    std::string module;
    uint64_t offset = 0;   // of the return address; absolute where there is no module
    bool inlined = false;  // into the next frame, which then has the same offset
};

}  // namespace perfregion
