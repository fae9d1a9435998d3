// From the user's patterns to the hooks of each file.
#pragma once
#include "binary/search/search.hpp"
#include "common/settings/rules.hpp"
#include "planner/plan_writer.hpp"
#include "planner/request.hpp"

namespace perfregion::planner {

class HookPlanner {
public:
    HookPlanner(RequestedPatterns requested, const Rules& rules)
        : search_(std::move(requested.patterns)),
          origins_(std::move(requested.origins)),
          joined_(std::move(requested.joined)),
          loops_(std::move(requested.loops)),
          rules_(rules) {}

    // Give it the files in the order in which they were loaded.
    void plan_file(const RequestedFile& file, PlanWriter& writer);

private:
    void drop_items_of_wholes(const binary::Object& object, std::vector<binary::Matches>& found,
                              std::vector<plan::Match>& outcomes, PlanWriter& writer);
    void plan_object(const binary::Object& object, std::vector<plan::Match>& outcomes, PlanWriter& writer);

    binary::Search search_;
    std::vector<layout::Origin> origins_;
    std::vector<JoinedPattern> joined_;
    std::vector<binary::LoopPattern> loops_;
    Rules rules_;
};

}  // namespace perfregion::planner
