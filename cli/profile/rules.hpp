// What --skip, --every and the other options with a pattern came to in each region.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "cli/profile/run_facts.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

class RuleCollector {
public:
    void add(const recorded::Process& process, RunFacts& profile);

    std::vector<Warning> warnings(const RunFacts& profile) const;

private:
    std::map<RegionName, uint64_t> skipped_calls_;
    std::map<std::pair<Option, std::string>, bool> was_used_;
};

}  // namespace perfregion
