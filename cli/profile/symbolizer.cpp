#include "cli/profile/symbolizer.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "binary/source/lines.hpp"

namespace perfregion {

namespace {

bool is_build_of(const binary::ElfFile& file, const recorded::Module& module) {
    const auto id = file.build_id();
    return std::string(id.begin(), id.end()) == module.build_id;
}

}  // namespace

bool has_changed(const recorded::Module& module) try {
    std::error_code ignored;
    return std::filesystem::is_regular_file(module.path, ignored) &&
           !is_build_of(binary::ElfFile(module.path, module.path), module);
} catch (const binary::Unreadable&) {
    return true;
}

std::shared_ptr<binary::Object> Symbolizer::open(const recorded::Module& module) try {
    if (!module.path.starts_with('/')) return nullptr;  // the vDSO, or generated code
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(module.path, ignored))
        throw std::runtime_error("the file is gone: report on the machine that has it");
    auto object = std::make_shared<binary::Object>(module.path);
    if (!is_build_of(object->file(), module))
        throw std::runtime_error("it has changed since the run (its build id differs): run again");
    return object;
} catch (const std::runtime_error& error) {
    problems_.insert(fmt::format("places in {} are shown as offsets, as {}", module.path, error.what()));
    return nullptr;
}

const binary::Object* Symbolizer::object_of(const recorded::Module& module) {
    const auto [known, is_new] = modules_.try_emplace(module);
    if (is_new) known->second.object = open(module);
    return known->second.object.get();
}

bool Symbolizer::lacks(const recorded::Module& module) const {
    const auto known = modules_.find(module);
    return known != modules_.end() && !known->second.object;
}

const std::vector<Frame>& Symbolizer::frames_at(const recorded::Module& module, uint64_t offset) {
    const binary::Object* object = object_of(module);
    std::vector<Frame>& frames = modules_[module].frames[offset];
    if (!frames.empty()) return frames;

    // The return address may belong to the next line, or even the next function.

    for (auto& source :
         object != nullptr ? binary::frames_at(*object, offset - 1) : std::vector<binary::SourceFrame>(1)) {
        const auto line = source.place.line != 0 ? std::optional(source.place.line) : std::nullopt;
        frames.push_back({std::move(source.function), std::move(source.place.file), line, module.path, offset,
                          source.is_inlined});
    }
    if (object != nullptr && !object->debug_info().problem().empty()) {
        problems_.insert(fmt::format("places in {} may lack their lines and inlined functions, as {}",
                                     module.path, object->debug_info().problem()));
    }
    return frames;
}

}  // namespace perfregion
