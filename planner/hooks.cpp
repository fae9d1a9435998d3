#include "planner/hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "binary/names/quoted.hpp"
#include "planner/functions.hpp"
#include "planner/operands.hpp"
#include "planner/rules.hpp"
#include "planner/warnings.hpp"

namespace perfregion::planner {
namespace {

using binary::Object;
using layout::Origin;

auto function_key(const Target& target) {
    return std::pair(target.match->function.address, target.match->function.is_ifunc);
}
auto hook_key(const Target& target) { return std::pair(function_key(target), target.origin == Origin::lap); }

std::vector<Target> targets_of(const std::vector<binary::Matches>& found,
                               std::span<const binary::Pattern> patterns, std::span<const Origin> origins,
                               const Rules& rules) {
    // If one lap returns through a stub, all do, so that they cost the same.
    const bool laps_return = rules.reads(Option::ops, OperandSource::result);
    std::vector<Target> targets;
    for (size_t i = 0; i < found.size(); ++i) {
        const bool hooks_return = origins[i] == Origin::function || laps_return;
        const bool has_only_bodies = std::ranges::all_of(found[i], &binary::Match::is_body);
        for (const binary::Match& match : found[i]) {
            targets.push_back({&match,
                               i,
                               !patterns[i].is_glob(),
                               origins[i],
                               {match.function, hooks_return},
                               match.is_body && !has_only_bodies});
        }
    }
    return targets;
}

// Leaves each hook once: by address, and a function's lap after its calls.
void put_in_order(std::vector<Target>& targets) {
    // A lap and an argument belong to the coroutine's own calls.
    std::erase_if(targets, [](const Target& target) {
        return target.may_be_left_out && (target.origin != Origin::function || target.reads_operand());
    });
    std::ranges::stable_sort(targets, {}, hook_key);
    const auto same = [](const Target& a, const Target& b) { return hook_key(a) == hook_key(b); };
    for (size_t i = targets.size(); i-- > 1;) {
        if (same(targets[i - 1], targets[i]) && targets[i].is_named_exactly)
            targets[i - 1].is_named_exactly = true;
    }
    targets.erase(std::unique(targets.begin(), targets.end(), same), targets.end());
}

void judge_targets(const Object& object, std::vector<Target>& targets) {
    std::vector<binary::Candidate> candidates;
    candidates.reserve(targets.size());
    for (const Target& target : targets) candidates.push_back(target.verdict);
    binary::judge(object, candidates);
    for (size_t i = 0; i < targets.size(); ++i) targets[i].verdict = candidates[i];
}

plan::List<plan::Hook> write_hooks(std::span<const Target> targets, PlanWriter& writer) {
    std::vector<plan::Hook> hooks;
    for (const Target& target : targets)
        hooks.push_back({writer.add(target.region()), target.origin, target.ops, target.split, target.rules});
    return writer.add(hooks);
}

std::vector<HookedFunction> hooked_functions(std::span<const Target> targets, PlanWriter& writer) {
    std::vector<HookedFunction> functions;
    while (!targets.empty()) {
        size_t count = 1;
        while (count < targets.size() && function_key(targets[count]) == function_key(targets[0])) ++count;
        functions.push_back({targets[0].verdict, write_hooks(targets.first(count), writer)});
        targets = targets.subspan(count);
    }
    return functions;
}

}  // namespace

void HookPlanner::drop_items_of_wholes(const Object& object, std::vector<binary::Matches>& found,
                                       std::vector<plan::Match>& outcomes, PlanWriter& writer) {
    for (JoinedPattern& joined : joined_) {
        const binary::Matches& of_whole = found[joined.index];
        joined.is_whole = joined.is_whole || !of_whole.empty();
        if (!joined.is_whole) continue;
        outcomes[joined.index] = plan::Match::literally;
        bool items_match = false;
        // The limit on patterns may have cut the items short.
        for (size_t i = joined.index + 1; i <= joined.index + joined.items && i < found.size(); ++i) {
            items_match = items_match || !found[i].empty();
            found[i].clear();
            outcomes[i] = plan::Match::found;
        }
        const binary::Pattern& pattern = search_.patterns()[joined.index];
        if (of_whole.empty() || !pattern.is_glob() || !items_match) continue;
        writer.warn(
            "partly-hooked",
            fmt::format(
                "{} is taken as one pattern, since it matches {} in {}; for several, put ; between them",
                binary::in_message(pattern.text()), binary::function_in_message(of_whole[0].region),
                object.file_name()));
    }
}

void HookPlanner::plan_object(const Object& object, std::vector<plan::Match>& outcomes, PlanWriter& writer) {
    object.require_native();
    writer.identify(object.file());
    std::vector<bool> were_globs;
    for (const binary::Pattern& pattern : search_.patterns()) were_globs.push_back(pattern.is_glob());
    std::vector<binary::Matches> found = search_.look_in(object);
    for (size_t i = 0; i < found.size(); ++i) {
        if (found[i].empty()) continue;
        outcomes[i] =
            were_globs[i] && !search_.patterns()[i].is_glob() ? plan::Match::literally : plan::Match::found;
    }
    drop_items_of_wholes(object, found, outcomes, writer);

    std::vector<Target> targets = targets_of(found, search_.patterns(), origins_, rules_);
    apply_rules(object, rules_, targets);
    put_in_order(targets);
    judge_targets(object, targets);
    for (Target& target : targets) find_operand_types(object, target);
    warn_of_targets(object, search_.patterns(), targets, writer);
    if (std::ranges::any_of(targets, &Target::has_ops)) warn_of_unknown_types(object, Option::ops, writer);
    if (std::ranges::any_of(targets, &Target::is_split)) warn_of_unknown_types(object, Option::split, writer);
    std::erase_if(targets, [](const Target& target) { return target.is_refused(); });
    write_functions(object, hooked_functions(targets, writer), loops_,
                    std::span(outcomes).last(loops_.size()), writer);
}

void HookPlanner::plan_file(const RequestedFile& file, PlanWriter& writer) {
    std::vector<plan::Match> outcomes(origins_.size() + loops_.size(), plan::Match::none);
    const auto admits_file = [&](const binary::LoopPattern& loop) { return loop.admits(file.name); };
    try {
        if (search_.admits(file.name) || std::ranges::any_of(loops_, admits_file))
            plan_object(Object(file.path, file.name), outcomes, writer);
    } catch (const binary::Unreadable& error) {
        writer.warn("refused",
                    fmt::format("nothing in {} is hooked: {}", binary::in_message(file.name), error.what()));
        writer.head.is_final = error.is_lasting ? 1 : 0;
    } catch (const std::bad_alloc&) {
        writer.warn("refused", fmt::format("nothing in {} is hooked: there is no memory for its symbols",
                                           binary::in_message(file.name)));
        writer.head.is_final = 0;
    }
    writer.head.matches = writer.add(outcomes);
}

}  // namespace perfregion::planner
