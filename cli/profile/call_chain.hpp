// Places in a program's code, and how a region was reached.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfregion {

// What is not known is empty.
struct Frame {
    std::string function;
    std::string file;
    std::optional<uint32_t> line;
    std::string module;
    uint64_t offset = 0;   // of the return address; absolute where there is no module
    bool inlined = false;  // into the next frame, which then has the same offset
};

struct CallChain {
    std::optional<Frame> site;   // of a marker
    std::vector<Frame> callers;  // nearest first

    // Equal for the same chain in two processes, runs or reports.
    std::string identity() const {
        std::string text;
        const auto add = [&](const Frame& frame) {
            text += frame.module + '\n' + std::to_string(frame.offset) + '\n';
        };
        if (site) add(*site);
        text += '<';
        for (const Frame& frame : callers) add(frame);
        return text;
    }
};

}  // namespace perfregion
