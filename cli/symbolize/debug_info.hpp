// One file's symbols and DWARF, with its separate debug file. libdw is loaded when the first is opened.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "cli/symbolize/frame.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace perfregion {

class DebugInfo {
public:
    // Throws std::runtime_error, with a clause that gives the cause.
    explicit DebugInfo(const std::string& path);

    std::string build_id() const;

    // Function, file and line: at least one frame, innermost first.
    std::vector<Frame> frames_at(uint64_t address) const;

private:
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
    Dwfl_Module* module_ = nullptr;
};

}  // namespace perfregion
