#include "cli/run/auto/survey.hpp"

#include <set>

#include "cli/run/auto/scopes.hpp"

namespace perfregion::automatic {
namespace {

using Frame = sampling::StackCounts::Frame;

// Only what is on this much of the stacks is read. A loop's copies add up, so it is less than kLeastShare.
constexpr double kLeastReadShare = 0.01;

class Surveyor {
public:
    Surveyor(const sampling::StackCounts& stacks, double sample_nanoseconds) : stacks_(stacks) {
        survey_.sample_nanoseconds = sample_nanoseconds;
        for (const auto& [stack, samples] : stacks.samples) {
            total_ += samples;
            for (const Frame& frame : stack) places_.try_emplace(frame);
        }
    }

    Survey survey() {
        open_files();
        add_functions();
        add_loops();
        for (const auto& [stack, samples] : stacks_.samples) add_chain(stack, samples);
        count_by_rounds();
        return std::move(survey_);
    }

private:
    // What is around a frame's address.
    struct Place {
        std::optional<binary::Function> function;
        std::vector<binary::LoopCopy> loops;
    };

    // The keys that `keys_of` gives for the frames of enough samples.
    template <class Key, class KeysOf>
    std::set<Key> common(KeysOf keys_of) const {
        std::map<Key, uint64_t> counts;
        for (const auto& [stack, samples] : stacks_.samples) {
            std::set<Key> keys;
            for (const Frame& frame : stack) keys_of(frame, keys);
            for (const Key& key : keys) counts[key] += samples;
        }
        std::set<Key> kept;
        for (const auto& [key, samples] : counts) {
            if (static_cast<double>(samples) >= kLeastReadShare * static_cast<double>(total_))
                kept.insert(key);
        }
        return kept;
    }

    // The function's first byte.
    std::optional<Frame> start_of(const Frame& frame) const {
        const std::optional<binary::Function>& function = places_.at(frame).function;
        return function ? std::optional(Frame{frame.file, function->address}) : std::nullopt;
    }

    std::optional<size_t> function_scope(const Frame& frame) const {
        const std::optional<Frame> start = start_of(frame);
        const auto found = start ? functions_.find(*start) : functions_.end();
        return found == functions_.end() ? std::nullopt : std::optional(found->second);
    }

    // A loop's copies, and a file that was mapped from two places, have one pattern.
    size_t add(const Described& described) {
        const Scope& scope = described.scope;
        const auto [entry, is_new] =
            by_pattern_.try_emplace({scope.is_loop, scope.pattern}, survey_.scopes.size());
        if (!is_new) return entry->second;
        survey_.scopes.push_back(scope);
        rounds_.push_back(described.rounds);
        return entry->second;
    }

    FileSamples samples_in(uint32_t file) const {
        FileSamples sampled;
        sampled.nanoseconds = survey_.sample_nanoseconds;
        for (const auto& [stack, samples] : stacks_.samples) {
            if (!stack.empty() && stack[0].file == file) sampled.counts[stack[0].address] += samples;
        }
        for (const auto& [frame, drawn] : stacks_.drawn) {
            if (frame.file == file) sampled.registers[frame.address] = drawn.registers;
        }
        return sampled;
    }

    void open_files() {
        for (const uint32_t file :
             common<uint32_t>([](const Frame&frame, auto&keys) { keys.insert(frame.file); })) {
            try {
                readers_.try_emplace(file, stacks_.files[file], samples_in(file));
            } catch (const binary::Unreadable&) {
                continue;  // such as the vDSO, or a program that was built for one run
            }
        }
    }

    void add_functions() {
        std::map<Frame, binary::Function> by_start;
        for (auto& [frame, place] : places_) {
            const auto reader = readers_.find(frame.file);
            if (reader != readers_.end())
                place.function = reader->second.object().function_owning(frame.address);
            if (place.function) by_start.emplace(Frame{frame.file, place.function->address}, *place.function);
        }
        const std::set<Frame> hot = common<Frame>([&](const Frame& frame, auto& keys) {
            if (const std::optional<Frame> start = start_of(frame)) keys.insert(*start);
        });
        std::map<uint32_t, std::vector<binary::Function>> by_file;
        for (const Frame& start : hot) by_file[start.file].push_back(by_start.at(start));
        for (const auto& [file, functions] : by_file) {
            const std::vector<Described> scopes = readers_.at(file).describe(functions);
            for (size_t i = 0; i < scopes.size(); ++i)
                functions_[{file, functions[i].address}] = add(scopes[i]);
        }
    }

    void add_loops() {
        for (auto& [frame, place] : places_) {
            if (function_scope(frame))
                place.loops = readers_.at(frame.file).loops_around(*place.function, frame.address);
        }
        const auto hot = common<const binary::Loop*>([&](const Frame& frame, auto& keys) {
            for (const binary::LoopCopy& copy : places_.at(frame).loops) keys.insert(&copy.loop());
        });
        for (const auto& [frame, place] : places_) {
            for (const binary::LoopCopy& copy : place.loops) {
                if (hot.contains(&copy.loop()) && !loops_.contains(&copy.loop()))
                    loops_[&copy.loop()] = add(readers_.at(frame.file).describe(copy));
            }
        }
    }

    // The innermost first, with none for each that is too cold to have been read.
    std::vector<std::optional<size_t>> scopes_around(const Frame& frame) const {
        std::vector<std::optional<size_t>> scopes;
        for (const binary::LoopCopy& copy : places_.at(frame).loops) {
            const auto found = loops_.find(&copy.loop());
            scopes.push_back(found == loops_.end() ? std::nullopt : std::optional(found->second));
        }
        scopes.push_back(function_scope(frame));
        return scopes;
    }

    void add_chain(const sampling::StackCounts::Stack& stack, uint64_t samples) {
        Chain& chain = survey_.chains.emplace_back(Chain{{}, samples, 0});
        std::set<std::pair<size_t, size_t>> nested;
        bool follows_a_gap = true;
        for (const Frame& frame : stack) {
            for (const std::optional<size_t> scope : scopes_around(frame)) {
                if (scope && !follows_a_gap) nested.emplace(*scope, chain.scopes.back());
                if (scope) chain.scopes.push_back(*scope);
                follows_a_gap = !scope;
            }
            if (&frame == stack.data()) chain.own = chain.scopes.size();
        }
        for (const auto& pair : nested) nesting_[pair] += samples;
    }

    void count_by_rounds() {
        // Most calls of a recursive function are its own, and tell nothing of its callers.
        const std::set<size_t> recursive = recursive_scopes(survey_);
        std::erase_if(nesting_, [&](const auto& entry) {
            const auto [outer, inner] = entry.first;
            return recursive.contains(inner) && !recursive.contains(outer);
        });
        raise_by_nesting(rounds_, samples_by_scope(survey_), nesting_);
        for (size_t i = 0; i < rounds_.size(); ++i)
            survey_.scopes[i].calls = std::max(survey_.scopes[i].calls, rounds_[i].passes());
    }

    const sampling::StackCounts& stacks_;
    uint64_t total_ = 0;
    std::map<uint32_t, ScopeReader> readers_;
    std::map<Frame, Place> places_;
    // These give indices of scopes.
    std::map<Frame, size_t> functions_;
    std::map<const binary::Loop*, size_t> loops_;
    std::map<std::pair<bool, std::string>, size_t> by_pattern_;
    Survey survey_;
    std::vector<Rounds> rounds_;  // for each scope
    Nesting nesting_;
};

}  // namespace

Survey survey_of(const sampling::StackCounts& stacks, double sample_nanoseconds) {
    return Surveyor(stacks, sample_nanoseconds).survey();
}

}  // namespace perfregion::automatic
