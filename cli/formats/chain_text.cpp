#include "cli/formats/chain_text.hpp"

#include <fmt/format.h>

#include "common/base/strings.hpp"

namespace perfregion {
namespace {

std::string text_of(const Frame& frame, bool with_offset) {
    std::string place =
        fmt::format("{}{}{:#x}", file_name_of(frame.module), frame.module.empty() ? "" : "+", frame.offset);
    if (frame.line)
        place =
            fmt::format("{}:{}{}", file_name_of(frame.file), *frame.line, with_offset ? ", " + place : "");
    return frame.function.empty() ? place : fmt::format("{} ({})", frame.function, place);
}

}  // namespace

std::string text_of(const CallChain& chain, bool with_offsets) {
    std::string text = chain.site ? "at " + text_of(*chain.site, with_offsets) : "";
    for (const Frame& frame : chain.callers)
        text += (text.empty() ? "from " : " < ") + text_of(frame, with_offsets);
    return text;
}

}  // namespace perfregion
