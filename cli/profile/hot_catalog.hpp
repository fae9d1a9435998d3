// Sums the hot counts of all processes, for the whole program and for each region.
#pragma once

#include <span>

#include "cli/profile/hot_names.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

class HotCatalog {
public:
    HotCatalog(Symbolizer& symbolizer, const std::filesystem::path& recording)
        : symbolizer_(symbolizer), names_(symbolizer, recording) {}

    // `regions` has the profile's region for each of `nodes`. Returns the nanoseconds that sampling added to
    // each node, with those inside it.
    std::vector<double> add(std::span<const recorded::HotCounts> all, std::span<const recorded::Node> nodes,
                            std::span<const size_t> regions, Profile& profile);

    // Adds the warnings, and says how the hottest functions can be measured if no marker was reached.
    void finish(Profile& profile);

private:
    struct Address {
        recorded::Module module;
        uint64_t address = 0;
        uint64_t count = 0;
    };

    void find_hooks(Profile& profile);

    Symbolizer& symbolizer_;
    HotNames names_;
    bool has_all_threads_ = false;
    std::map<Site, Address> hottest_;  // of each function
};

}  // namespace perfregion
