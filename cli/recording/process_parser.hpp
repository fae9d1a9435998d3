// Turns the bytes of a process file into a Process, trusting none of them.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cli/recording/process.hpp"

namespace perfregion {

struct ParsedProcess {
    std::optional<recorded::Process> process;  // all that could be read
    std::string problem;                       // completes a sentence that starts with the file's name
};

// `bytes` starts on a multiple of layout::kAlignment. If `running`, they may change meanwhile.
// `release` is called now and then during a long series, whose bytes are read only once.
ParsedProcess parse_process(std::string_view bytes, bool running, const std::function<void()>& release = {});

}  // namespace perfregion
