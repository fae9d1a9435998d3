#include "cli/profile/hot_names.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "binary/files/object.hpp"
#include "cli/profile/source_text.hpp"
#include "common/base/strings.hpp"
#include "common/recording/hot_file.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

// After its signature's line, the file is a list of these in CBOR, whose texts may be any bytes.
using SavedSite = std::tuple<uint64_t, std::string, std::string, uint32_t,
                             std::string>;  // address, function, file, line, source
using SavedModule = std::tuple<std::string, std::string, std::vector<SavedSite>>;  // path, build id

}  // namespace

HotNames::HotNames(Symbolizer& symbolizer, const fs::path& recording)
    : symbolizer_(symbolizer), file_(recording.empty() ? "" : recording / kHotNamesFile) {}

// A damaged file is as good as none.
void HotNames::load() try {
    is_loaded_ = true;
    std::ifstream stream(file_, std::ios::binary);
    if (std::string line; !std::getline(stream, line) || line != kHotNamesSignature) return;
    for (const auto& [path, build_id, sites] :
         nlohmann::json::from_cbor(stream).get<std::vector<SavedModule>>()) {
        std::map<uint64_t, Site>& known = sites_[{path, build_id}];
        for (const auto& [address, function, file, line, source] : sites)
            known[address] = {interned(function), interned(path), interned(file), line, interned(source)};
    }
} catch (const nlohmann::json::exception&) {
    sites_.clear();
}

void HotNames::save() const {
    std::vector<SavedModule> modules;
    for (const auto& [module, sites] : sites_) {
        auto& saved = std::get<2>(modules.emplace_back(module.path, module.build_id, 0));
        for (const auto& [address, site] : sites) {
            if (!symbolizer_.lacks(module) || !site.function.starts_with("0x"))
                saved.emplace_back(address, site.function, site.file, site.line, site.source);
        }
    }
    const std::string draft = fmt::format("{}.{}{}", file_.string(), getpid(), kUnfinishedSuffix);
    std::ofstream stream(draft, std::ios::binary);
    stream << kHotNamesSignature << '\n';
    nlohmann::json::to_cbor(modules, stream);
    stream.close();
    if (!stream || std::rename(draft.c_str(), file_.c_str()) != 0) std::remove(draft.c_str());
}

std::string_view HotNames::source_at(const Frame& frame) {
    const auto [entry, is_new] = sources_.try_emplace(frame.file);
    if (is_new) entry->second = source_lines(frame.file);
    if (std::error_code error;
        is_new && fs::last_write_time(frame.file, error) > fs::last_write_time(frame.module, error))
        edited_sources_.insert(frame.file);
    const size_t line = frame.line.value_or(0);
    return line == 0 || line > entry->second.size() ? "" : interned(trimmed(entry->second[line - 1]));
}

// A function without a symbol is named as --function takes an address.
Site HotNames::look_up(const recorded::Module& module, uint64_t address) {
    if (!module.path.starts_with('/'))
        return {interned(module.path.empty() ? "[generated code]" : module.path)};
    const Frame& frame = symbolizer_.frames_at(module, address + 1).front();
    Site site{interned(frame.function), interned(module.path)};
    if (site.function.empty()) {
        const binary::Object* object = symbolizer_.object_of(module);
        const auto function = object != nullptr ? object->function_at(address) : std::nullopt;
        site.function = interned(
            fmt::format("{:#x}@{}", function ? function->address : address, file_name_of(module.path)));
    }
    if (!frame.line) return site;
    return {site.function, site.module, interned(frame.file), *frame.line, source_at(frame)};
}

const Site& HotNames::site_at(const recorded::Module& module, uint64_t address) {
    if (!is_loaded_) load();
    const auto [entry, is_new] = sites_[module].try_emplace(address);
    if (is_new) entry->second = look_up(module, address);
    has_news_ = has_news_ || (is_new && !symbolizer_.lacks(module));
    return entry->second;
}

std::vector<Warning> HotNames::finish() {
    if (has_news_ && !file_.empty()) save();
    std::vector<Warning> warnings;
    for (const auto& [module, sites] : sites_) {
        if (symbolizer_.lacks(module) || !has_changed(module)) continue;
        warnings.push_back(
            {"rebuilt",
             fmt::format("{} has changed since the run, so its functions and lines are as they were "
                         "then: run again for the new build",
                         module.path)});
    }
    if (!edited_sources_.empty()) {
        warnings.push_back({"symbols", fmt::format("{}{} changed after the program was built, so the text "
                                                   "beside a line may be another's: build again",
                                                   *edited_sources_.begin(),
                                                   edited_sources_.size() > 1 ? " and others" : "")});
    }
    return warnings;
}

}  // namespace perfregion
