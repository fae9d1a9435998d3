// The call chains of all processes, merged by module and offset.
#pragma once
#include <map>
#include <tuple>
#include <vector>

#include "cli/profile/profile.hpp"
#include "cli/profile/symbolizer.hpp"

namespace perfregion {

class ChainCatalog {
public:
    // Returns the place in the profile's chains of each of the process's nodes that has callers.
    std::vector<std::optional<size_t>> add(const recorded::Process& process);

    // Sets the chains, and adds a warning for each module whose places could not be named.
    void finish(Profile& profile);

private:
    size_t add_chain(const recorded::Process& process, const recorded::Callers& callers, bool has_site);

    using Place = std::tuple<std::string, std::string, uint64_t>;  // path, build id and offset
    Symbolizer symbolizer_;
    std::map<std::pair<bool, std::vector<Place>>, size_t> by_places_;
    std::vector<CallChain> chains_;
};

}  // namespace perfregion
