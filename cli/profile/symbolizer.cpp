#include "cli/profile/symbolizer.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "binary/source/lines.hpp"

namespace perfregion {

std::shared_ptr<binary::Object> Symbolizer::open(const recorded::Module& module) try {
    if (!module.path.starts_with('/')) return nullptr;  // the vDSO, or generated code
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(module.path, ignored))
        throw std::runtime_error("the file is gone: report on the machine that has it");
    auto object = std::make_shared<binary::Object>(module.path);
    const auto id = object->file().build_id();
    if (std::string(id.begin(), id.end()) != module.build_id)
        throw std::runtime_error("it has changed since the run (its build id differs): run again");
    return object;
} catch (const std::runtime_error& error) {
    problems_.insert(fmt::format("callers in {} are shown as offsets, as {}", module.path, error.what()));
    return nullptr;
}

const std::vector<Frame>& Symbolizer::frames_at(const recorded::Module& module, uint64_t offset) {
    const auto [known, is_new] = modules_.try_emplace(module);
    if (is_new) known->second.object = open(module);
    std::vector<Frame>& frames = known->second.frames[offset];
    if (!frames.empty()) return frames;

    // The return address may belong to the next line, or even the next function.
    const binary::Object* object = known->second.object.get();
    for (auto& source :
         object != nullptr ? binary::frames_at(*object, offset - 1) : std::vector<binary::SourceFrame>(1)) {
        const auto line = source.place.line != 0 ? std::optional(source.place.line) : std::nullopt;
        frames.push_back({std::move(source.function), std::move(source.place.file), line, module.path, offset,
                          source.is_inlined});
    }
    if (object != nullptr && !object->debug_info().problem().empty()) {
        problems_.insert(fmt::format("callers in {} may lack their lines and inlined functions, as {}",
                                     module.path, object->debug_info().problem()));
    }
    return frames;
}

}  // namespace perfregion
