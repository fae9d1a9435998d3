#include "cli/run/auto/choice.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

namespace perfregion::automatic {
namespace {

// Of the time. The rest of kMostSlowdown is for the start-up, and for the estimates' error.
constexpr double kBudget = 0.02;
// A shorter call is much changed by being measured, even where the program as a whole is not.
constexpr double kLeastCallInCosts = 10;
// A call inside another of its own name takes the library's slow path.
constexpr double kRecursiveCallInCosts = 4;
// A loop with this much of its function tells nothing more.
constexpr double kNearlyAll = 0.9;

using Tally = std::map<size_t, uint64_t>;  // samples by scope

std::vector<size_t> largest_first(const Tally& tally) {
    std::vector<size_t> scopes;
    for (const auto& [scope, samples] : tally) scopes.push_back(scope);
    std::ranges::stable_sort(scopes, std::greater(), [&](size_t scope) { return tally.at(scope); });
    return scopes;
}

class Chooser {
public:
    Chooser(const Survey& survey, double call_nanoseconds)
        : survey_(survey),
          call_nanoseconds_(call_nanoseconds),
          inclusive_(samples_by_scope(survey)),
          recursive_(recursive_scopes(survey)) {
        for (const Chain& chain : survey.chains) {
            total_ += chain.samples;
            if (chain.own != 0) own_[chain.scopes[chain.own - 1]] += chain.samples;
            if (chain.own > 1) own_[chain.scopes[0]] += chain.samples;
        }
        left_ = kBudget * nanoseconds_of(total_);
    }

    Choice choose() {
        Choice choice{total_, {}, {}};
        if (total_ < kLeastSamples) return choice;
        for (const size_t function : largest_first(own_)) {
            if (!is_notable(own_[function])) break;
            if (survey_.scopes[function].is_loop) continue;
            if (is_affordable(function)) {
                pick(function);
            } else {
                choice.omissions.push_back(omit(function));
            }
        }
        pick_around_the_rest();
        for (const size_t loop : loops_left_out()) choice.omissions.push_back(omit(loop));
        for (const size_t scope : picked_)
            choice.picks.push_back({survey_.scopes[scope], share_of(inclusive_[scope])});
        std::ranges::stable_sort(choice.picks, std::greater(), &Pick::share);
        return choice;
    }

private:
    double share_of(uint64_t samples) const {
        return static_cast<double>(samples) / static_cast<double>(total_);
    }
    double nanoseconds_of(uint64_t samples) const {
        return static_cast<double>(samples) * survey_.sample_nanoseconds;
    }
    bool is_notable(uint64_t samples) const { return share_of(samples) >= kLeastShare; }
    double cost_of(size_t scope) const {
        const double weight = recursive_.contains(scope) ? kRecursiveCallInCosts : 1;
        return survey_.scopes[scope].calls * weight * call_nanoseconds_;
    }
    bool is_long_enough(size_t scope) const {
        return kLeastCallInCosts * cost_of(scope) <= nanoseconds_of(inclusive_.at(scope));
    }
    bool is_affordable(size_t scope) const {
        if (picked_.contains(scope)) return true;
        return survey_.scopes[scope].obstacle.empty() && is_long_enough(scope) && cost_of(scope) <= left_;
    }

    void pick(size_t scope) {
        if (picked_.insert(scope).second) left_ -= cost_of(scope);
    }

    // A loop gives way to its function, if that is little else. But `main` names no work.
    bool gives_way(std::span<const size_t> outwards) const {
        const auto is_function = [&](size_t scope) { return !survey_.scopes[scope].is_loop; };
        const auto function = std::ranges::find_if(outwards, is_function);
        if (function == outwards.begin() || function == outwards.end()) return false;
        return !survey_.scopes[*function].is_main() && is_affordable(*function) &&
               share_of(inclusive_.at(outwards.front())) >= kNearlyAll * share_of(inclusive_.at(*function));
    }

    // The innermost that can be had.
    std::optional<size_t> nearest(std::span<const size_t> scopes) const {
        for (size_t i = 0; i < scopes.size(); ++i) {
            const size_t scope = scopes[i];
            if (picked_.contains(scope)) return scope;
            if (!is_notable(inclusive_.at(scope)) || !is_affordable(scope)) continue;
            if (!gives_way(scopes.subspan(i))) return scope;
        }
        return std::nullopt;
    }

    template <class Test>
    Tally nearest_to_chains(Test is_wanted) const {
        Tally tally;
        for (const Chain& chain : survey_.chains) {
            const std::optional<size_t> scope = is_wanted(chain) ? nearest(chain.scopes) : std::nullopt;
            if (scope) tally[*scope] += chain.samples;
        }
        return tally;
    }

    // Those in a function that was left out need no mention.
    std::vector<size_t> loops_left_out() const {
        Tally tally;
        for (const Chain& chain : survey_.chains) {
            if (chain.own > 1 && picked_.contains(chain.scopes[chain.own - 1]))
                tally[chain.scopes[0]] += chain.samples;
        }
        std::vector<size_t> loops = largest_first(tally);
        std::erase_if(loops, [&](size_t loop) { return !is_notable(tally[loop]) || is_affordable(loop); });
        return loops;
    }

    Omission omit(size_t index) {
        using Reason = Omission::Reason;
        const Scope& scope = survey_.scopes[index];
        const Reason reason = !scope.obstacle.empty()  ? Reason::obstacle
                              : !is_long_enough(index) ? Reason::too_short
                                                       : Reason::too_dear;
        Omission omission{scope, share_of(own_[index]), reason, std::nullopt};
        const auto is_its_own = [&](const Chain& chain) {
            return chain.own != 0 && chain.scopes[scope.is_loop ? 0 : chain.own - 1] == index;
        };
        const std::vector<size_t> around = largest_first(nearest_to_chains(is_its_own));
        if (around.empty()) return omission;
        pick(around.front());
        omission.stand_in = survey_.scopes[around.front()];
        return omission;
    }

    // Loops within the hot functions, and callers of many small ones. Each pick may put others out of reach.
    void pick_around_the_rest() {
        for (;;) {
            Tally tally = nearest_to_chains([](const Chain&) { return true; });
            for (const size_t scope : picked_) tally.erase(scope);
            const std::vector<size_t> scopes = largest_first(tally);
            if (scopes.empty() || !is_notable(tally[scopes.front()])) return;
            pick(scopes.front());
        }
    }

    const Survey& survey_;
    double call_nanoseconds_;
    std::vector<uint64_t> inclusive_;
    std::set<size_t> recursive_;
    uint64_t total_ = 0;
    Tally own_;  // a function's include those of its loops
    std::set<size_t> picked_;
    double left_ = 0;  // nanoseconds
};

}  // namespace

std::vector<uint64_t> samples_by_scope(const Survey& survey) {
    std::vector<uint64_t> samples(survey.scopes.size());
    for (const Chain& chain : survey.chains) {
        for (const size_t scope : std::set(chain.scopes.begin(), chain.scopes.end()))
            samples[scope] += chain.samples;
    }
    return samples;
}

std::set<size_t> recursive_scopes(const Survey& survey) {
    std::set<size_t> recursive;
    for (const Chain& chain : survey.chains) {
        std::set<size_t> seen;
        for (const size_t scope : chain.scopes) {
            if (!seen.insert(scope).second) recursive.insert(scope);
        }
    }
    return recursive;
}

Choice choose(const Survey& survey, double call_nanoseconds) {
    return Chooser(survey, call_nanoseconds).choose();
}

}  // namespace perfregion::automatic
