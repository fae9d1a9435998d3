// Names the addresses of a recording's hot counts, and keeps the names in it for when the program has
// changed.
#pragma once

#include <filesystem>

#include "cli/profile/hot.hpp"
#include "cli/profile/symbolizer.hpp"
#include "cli/recording/manifest.hpp"

namespace perfregion {

class HotNames {
public:
    // `recording` may be empty, and nothing is then kept.
    HotNames(Symbolizer& symbolizer, const std::filesystem::path& recording);

    const Site& site_at(const recorded::Module& module, uint64_t address);

    // Saves what is new, if the folder can be written to.
    std::vector<Warning> finish();

private:
    void load();
    void save() const;
    Site look_up(const recorded::Module& module, uint64_t address);
    std::string_view source_at(const Frame& frame);

    Symbolizer& symbolizer_;
    std::filesystem::path file_;
    std::map<recorded::Module, std::map<uint64_t, Site>> sites_;
    std::map<std::string, std::vector<std::string>> sources_;
    std::set<std::string> edited_sources_;
    bool is_loaded_ = false;
    bool has_news_ = false;
};

}  // namespace perfregion
