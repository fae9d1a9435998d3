// The options that may be given for some regions only. Each is a list, divided by ;, of VALUE and
// PATTERN=VALUE. The last pattern that matches a region decides for it, and the last bare value for the rest.
// A comma divides too, between two PATTERN=VALUE. Anywhere else it is part of a name.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/strings.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

using layout::Option;
using layout::RuleNumbers;
using layout::Thinning;

inline constexpr uint32_t kMaxArgument = 16;
inline constexpr uint32_t kMaxRules = UINT8_MAX;  // with a pattern, of all options together

// What is read of a hooked call.
struct OperandSource {
    enum From : uint8_t { nothing, argument, result } from = nothing;
    uint8_t argument_index = 0;  // among the integer and pointer arguments, from 0
    enum Form : uint8_t { integer, log2, string } form = integer;
};

struct Rule {
    Option option;
    uint8_t number = 0;  // from 1, among those with a pattern
    std::string_view text = {};
    std::string_view pattern = {};
    OperandSource source = {};  // of --ops or --split
    uint64_t count = 0;         // of --skip or --every

    // By the name in reports, with or without a prefix such as `loop:`.
    bool names(std::string_view region, layout::Origin origin) const;
    bool names_as_glob(std::string_view region, layout::Origin origin) const;
};

const char* flag_of(Option option);
// Only these apply to all kinds of region.
inline bool thins(Option option) { return option == Option::skip || option == Option::every; }

class Rules {
public:
    // A bad item is left out, and the first one is described in `problem`. The text must last.
    void read(Option option, std::string_view list, Problem& problem);

    std::string_view list(Option option) const { return lists_[static_cast<size_t>(option)]; }
    const Rule& default_of(Option option) const { return defaults_[static_cast<size_t>(option)]; }
    Thinning default_thinning() const {
        return {default_of(Option::skip).count, default_of(Option::every).count};
    }

    // Those with a pattern, in the order of their numbers.
    size_t size() const { return size_; }
    template <class Visit>
    void for_each(Visit visit) const {
        size_t number = 0;
        for (const Option option : layout::kOptions) {
            for (Items items(option, list(option)); !items.at_end() && number < size_;) {
                Problem ignored;
                std::optional<Rule> rule = parse(option, items.take(), ignored);
                if (!rule || rule->pattern.empty()) continue;
                rule->number = static_cast<uint8_t>(++number);
                visit(*rule);
            }
        }
    }

    // Whether that holds for any region.
    bool reads(Option option, OperandSource::From from) const {
        return any_of(option, [from](const Rule& rule) { return rule.source.from == from; });
    }
    bool reads_anything(Option option) const {
        return reads(option, OperandSource::argument) || reads(option, OperandSource::result);
    }
    bool varies_calls() const {
        return any_of(Option::every, [](const Rule& rule) { return rule.count != 1; });
    }
    bool leaves_calls_out() const {
        return varies_calls() || any_of(Option::skip, [](const Rule& rule) { return rule.count != 0; });
    }

private:
    class Items {
    public:
        Items(Option option, std::string_view list) : option_(option), rest_(list) {}

        bool at_end() const { return rest_.empty() && joined_.empty(); }
        std::string_view take();
        // What follows the next ;
        std::string_view rest() const { return rest_; }

    private:
        bool are_all_rules(std::string_view items) const;

        Option option_;
        std::string_view rest_;
        std::string_view joined_;  // by commas
    };

    static std::optional<Rule> parse(Option option, std::string_view item, Problem& problem);

    template <class Holds>
    bool any_of(Option option, Holds holds) const {
        bool found = holds(default_of(option));
        for_each([&](const Rule& rule) { found = found || (rule.option == option && holds(rule)); });
        return found;
    }

    std::array<std::string_view, layout::kOptions.size()> lists_;
    std::array<Rule, layout::kOptions.size()> defaults_{
        {{Option::ops}, {Option::skip}, {.option = Option::every, .count = 1}, {Option::split}}};
    size_t size_ = 0;
};

// `rules` is a list of all that have a pattern, each with its `count`.
template <class List>
Thinning thinning_by(RuleNumbers numbers, const List& rules, Thinning otherwise) {
    const auto count_of = [&](Option option, uint64_t if_none) {
        const size_t number = numbers[option];
        return number != 0 && number <= rules.size() ? rules[number - 1].count : if_none;
    };
    return {count_of(Option::skip, otherwise.skip), count_of(Option::every, otherwise.every)};
}

}  // namespace perfregion
