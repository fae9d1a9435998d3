#include "planner/loops.hpp"

#include <fmt/format.h>

#include <utility>

#include "binary/loops/object_loops.hpp"
#include "binary/names/quoted.hpp"
#include "binary/probes/probeable.hpp"

namespace perfregion::planner {
namespace {

using binary::in_message;
using binary::LoopCopy;
using binary::LoopPattern;

// A loop is probed in all of its copies or in none: otherwise its count would be short.
class LoopPlanner {
public:
    LoopPlanner(const binary::Object& object, PlanWriter& writer)
        : object_(object), loops_(object), writer_(writer) {}

    // Whether it names a loop here.
    bool add(const LoopPattern& pattern) {
        const auto has_its_name = [&](const Wanted& other) {
            return other.pattern->region() == pattern.region();
        };
        if (std::ranges::any_of(wanted_, has_its_name)) return true;
        binary::LoopMatch match = loops_.match(pattern);
        if (match.copies.empty()) return false;
        for (const LoopCopy& copy : match.copies) {
            const auto owner = owners_.find(key_of(copy));
            if (owner == owners_.end()) continue;
            writer_.warn("refused", fmt::format("{} is not probed: it is the same loop as {}",
                                                in_message(pattern.region()),
                                                in_message(wanted_[owner->second].pattern->region())));
            return true;
        }
        for (const LoopCopy& copy : match.copies) owners_.emplace(key_of(copy), wanted_.size());
        Wanted& wanted = wanted_.emplace_back(Wanted{&pattern, std::move(match)});
        if (!wanted.match.doubt.empty()) refuse(wanted, wanted.match.copies[0], wanted.match.doubt);
        return true;
    }

    std::map<uint64_t, PlannedLoops> plan(const std::map<uint64_t, uint8_t>& hooked_bytes) {
        if (wanted_.empty()) return {};
        const binary::LoopJudge judge(object_);
        std::map<uint64_t, PlannedLoops> planned;
        std::map<uint64_t, LoopCopy> pending;  // any copy in each function
        for (const Wanted& wanted : wanted_) add_functions_of(wanted, pending);
        while (!pending.empty()) {
            const LoopCopy any = pending.extract(pending.begin()).mapped();
            const uint64_t address = any.function.address;
            const auto hooked = hooked_bytes.find(address);
            const auto probe = [&](bool may_take_bytes_before) {
                return judge.probe(any.function, *any.among, loops_wanted_in(address),
                                   hooked != hooked_bytes.end() ? hooked->second : 0, may_take_bytes_before);
            };
            binary::ProbedFunction probed = probe(true);
            if (has_rival_for_padding(address, probed.code, planned)) probed = probe(false);
            if (has_rival_for_padding(address, probed.code, planned)) refuse_all(probed);
            for (const auto& [index, reason] : probed.refusals) {
                Wanted& wanted = wanted_[owners_.at({address, index})];
                refuse(wanted, {any.function, any.among, index}, reason);
                if (wanted.match.copies.size() > 1) add_functions_of(wanted, pending);
            }
            planned[address] = {regions_of(address, probed.loops), !probed.copied.empty(),
                                std::move(probed.code)};
            if (probed.loops.empty()) planned.erase(address);
        }
        return planned;
    }

private:
    struct Wanted {
        const LoopPattern* pattern;
        binary::LoopMatch match;
        bool is_refused = false;
    };
    using Key = std::pair<uint64_t, size_t>;

    static Key key_of(const LoopCopy& copy) { return {copy.function.address, copy.index}; }

    static void add_functions_of(const Wanted& wanted, std::map<uint64_t, LoopCopy>& functions) {
        for (const LoopCopy& copy : wanted.match.copies) functions.emplace(copy.function.address, copy);
    }

    // The padding between two functions may be wanted by both.
    static bool has_rival_for_padding(uint64_t address, const binary::ProbeCode& code,
                                      const std::map<uint64_t, PlannedLoops>& planned) {
        const auto overlaps = [&](const PlannedLoops& other) {
            return std::ranges::any_of(code.patches, [&](const binary::CodePatch& own) {
                return std::ranges::any_of(
                    other.code.patches, [&](const binary::CodePatch& patch) { return own.overlaps(patch); });
            });
        };
        const auto before = planned.lower_bound(address);
        const auto after = planned.upper_bound(address);
        return (before != planned.begin() && overlaps(std::prev(before)->second)) ||
               (after != planned.end() && overlaps(after->second));
    }

    static void refuse_all(binary::ProbedFunction& probed) {
        for (const size_t index : std::exchange(probed.loops, {}))
            probed.refusals.emplace(index,
                                    "the only room for a jump is taken by a loop of the function beside it");
    }

    std::set<size_t> loops_wanted_in(uint64_t function) const {
        std::set<size_t> indices;
        for (auto it = owners_.lower_bound({function, 0}); it != owners_.end() && it->first.first == function;
             ++it) {
            if (!wanted_[it->second].is_refused) indices.insert(it->first.second);
        }
        return indices;
    }

    std::vector<std::string> regions_of(uint64_t function, const std::vector<size_t>& loops) const {
        std::vector<std::string> regions;
        regions.reserve(loops.size());
        for (const size_t index : loops)
            regions.push_back(wanted_[owners_.at({function, index})].pattern->region());
        return regions;
    }

    void refuse(Wanted& wanted, const LoopCopy& copy, std::string_view reason) {
        if (std::exchange(wanted.is_refused, true)) return;
        constexpr size_t kLongestName = 80;
        const std::string function =
            binary::function_in_message(binary::function_pattern(object_, copy.function), kLongestName);
        const bool has_more = wanted.match.copies.size() > 1 || !wanted.match.doubt.empty();
        const char* by_address =
            has_more ? ", or one copy of it by its address, from `perfregion functions --loops`" : "";
        writer_.warn("refused", fmt::format("{} in {} is not probed: {}; measure its function with -f {}, or "
                                            "a function that it calls with --lap{}",
                                            in_message(wanted.pattern->region()), object_.file_name(), reason,
                                            function, by_address));
    }

    const binary::Object& object_;
    binary::ObjectLoops loops_;
    PlanWriter& writer_;
    std::vector<Wanted> wanted_;
    std::map<Key, size_t> owners_;  // of each copy, among wanted_
};

}  // namespace

std::map<uint64_t, PlannedLoops> plan_loops(const binary::Object& object,
                                            std::span<const LoopPattern> patterns,
                                            const std::map<uint64_t, uint8_t>& hooked_bytes,
                                            std::span<plan::Match> outcomes, PlanWriter& writer) {
    LoopPlanner planner(object, writer);
    for (size_t i = 0; i < patterns.size(); ++i) {
        if (planner.add(patterns[i])) outcomes[i] = plan::Match::found;
    }
    return planner.plan(hooked_bytes);
}

}  // namespace perfregion::planner
