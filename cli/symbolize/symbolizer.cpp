#include "cli/symbolize/symbolizer.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "cli/symbolize/debug_info.hpp"

namespace perfregion {

std::shared_ptr<DebugInfo> Symbolizer::open(const recorded::Module& module) try {
    if (!module.path.starts_with('/')) return nullptr;  // the vDSO, or generated code
    auto info = std::make_shared<DebugInfo>(module.path);
    if (info->build_id() != module.build_id)
        throw std::runtime_error("it has changed since the run (its build id differs): run again");
    return info;
} catch (const std::runtime_error& error) {
    problems_.insert(fmt::format("callers in {} are shown as offsets, as {}", module.path, error.what()));
    return nullptr;
}

const std::vector<Frame>& Symbolizer::frames_at(const recorded::Module& module, uint64_t offset) {
    const auto [known, is_new] = modules_.try_emplace(module);
    if (is_new) known->second.info = open(module);
    std::vector<Frame>& frames = known->second.frames[offset];
    if (!frames.empty()) return frames;

    // The return address may belong to the next line, or even the next function.
    frames = known->second.info ? known->second.info->frames_at(offset - 1) : std::vector<Frame>(1);
    for (Frame& frame : frames) {
        frame.module = module.path;
        frame.offset = offset;
    }
    return frames;
}

}  // namespace perfregion
