#include "common/settings/rules.hpp"

#include <algorithm>

#include "common/base/glob.hpp"
#include "common/recording/origins.hpp"
#include "common/values/lists.hpp"
#include "common/values/numbers.hpp"

namespace perfregion {
namespace {

std::optional<OperandSource> parse_argument(std::string_view text) {
    if (equal_ignoring_case(text, "none")) return OperandSource{};
    if (!equal_ignoring_case(first_chars(text, 3), "arg")) return std::nullopt;
    const uint64_t number = parse_unsigned(trimmed(after_chars(text, 3))).value_or(0);
    if (number < 1 || number > kMaxArgument) return std::nullopt;
    return OperandSource{OperandSource::argument, static_cast<uint8_t>(number - 1)};
}

std::optional<OperandSource> parse_ops(std::string_view text, Problem& problem) {
    if (equal_ignoring_case(text, "return")) return OperandSource{OperandSource::result};
    if (const auto source = parse_argument(text)) return source;
    problem = Problem("cannot take operations from ", in_quotes(text), "; use 'return', or 'arg1' to 'arg",
                      kMaxArgument, "'");
    return std::nullopt;
}

std::optional<OperandSource> parse_split(std::string_view text, Problem& problem) {
    std::string_view form = text;
    std::optional<OperandSource> source = parse_argument(trimmed(take_field(form, ':')));
    form = trimmed(form);
    if (source && equal_ignoring_case(form, "log2")) {
        source->form = OperandSource::log2;
    } else if (source && equal_ignoring_case(form, "string")) {
        source->form = OperandSource::string;
    } else if (!source || !form.empty()) {
        problem = Problem("cannot split by ", in_quotes(text),
                          "; use argN, argN:string or argN:log2, with N from 1 to ", kMaxArgument);
        return std::nullopt;
    }
    return source;
}

bool parse_value(std::string_view text, Rule& rule, Problem& problem) {
    if (!thins(rule.option)) {
        const std::optional<OperandSource> source =
            rule.option == Option::ops ? parse_ops(text, problem) : parse_split(text, problem);
        rule.source = source.value_or(OperandSource{});
        return source.has_value();
    }
    const auto count = parse_count(text, {.least = rule.option == Option::every ? 1U : 0U}, problem);
    rule.count = count.value_or(0);
    return count.has_value();
}

// A bad item may be the start of a pattern with a ; in it, such as a value of --split.
bool seems_cut_short(std::string_view item, std::string_view rest) {
    constexpr size_t kNone = std::string_view::npos;
    if (rest.find('=') == kNone) return false;
    const size_t bracket = item.rfind('[');
    const bool is_in_brackets = bracket != kNone && item.find(']', bracket) == kNone;
    return is_in_brackets || item.find('=') == kNone;
}

// A pattern cannot have a ;, and a value of --split is matched by no glob.
bool is_spelled_as(std::string_view pattern, std::string_view name) {
    const auto stands_for = [](char written, char meant) {
        return written == meant || (written == '?' && meant == ';');
    };
    return std::ranges::equal(pattern, name, stands_for);
}

template <class Fits>
bool fits_some_form(std::string_view region, layout::Origin origin, Fits fits) {
    const std::string_view bare = after_chars(region, layout::traits_of(origin).prefix.size());
    return fits(region) || fits(bare) || (origin == layout::Origin::loop && fits(file_name_of(bare)));
}

}  // namespace

bool Rule::names(std::string_view region, layout::Origin origin) const {
    return fits_some_form(region, origin,
                          [&](std::string_view form) { return is_spelled_as(pattern, form); });
}

bool Rule::names_as_glob(std::string_view region, layout::Origin origin) const {
    return fits_some_form(region, origin, [&](std::string_view form) { return glob_matches(pattern, form); });
}

const char* flag_of(Option option) {
    switch (option) {
    case Option::ops: return "--ops";
    case Option::skip: return "--skip";
    case Option::every: return "--every";
    case Option::split: return "--split";
    }
    return "an unknown option";
}

// A pattern may have = in it, as operator== does, and a value has none.
std::optional<Rule> Rules::parse(Option option, std::string_view item, Problem& problem) {
    Rule rule{.option = option, .text = trimmed(item)};
    if (rule.text.empty()) return std::nullopt;
    const size_t equals = rule.text.rfind('=');
    const bool has_pattern = equals != std::string_view::npos;
    if (has_pattern) rule.pattern = trimmed(first_chars(rule.text, equals));
    if (has_pattern && rule.pattern.empty()) {
        problem = Problem(in_quotes(rule.text), " has no pattern before its =; give one, or the value alone");
        return std::nullopt;
    }
    if (parse_value(trimmed(after_chars(rule.text, equals + 1)), rule, problem)) return rule;
    if (has_pattern) problem.append(", after the last = of ", in_quotes(rule.text));
    return std::nullopt;
}

bool Rules::Items::are_all_rules(std::string_view items) const {
    bool are_rules = is_list(items);
    for_each_item(are_rules ? items : "", [&](std::string_view item) {
        Problem ignored;
        const auto pattern_of = [&](std::string_view text) {
            return parse(option_, text, ignored).value_or(Rule{option_}).pattern;
        };
        // The name of a marker may itself be like a list, as in n=10,m=20=5.
        are_rules = are_rules && !pattern_of(item).empty() && pattern_of(pattern_of(item)).empty();
    });
    return are_rules;
}

std::string_view Rules::Items::take() {
    if (joined_.empty()) {
        const std::string_view item = take_field(rest_, ';');
        if (!are_all_rules(item)) return item;
        joined_ = item;
    }
    return take_item(joined_);
}

void Rules::read(Option option, std::string_view list, Problem& problem) {
    lists_[static_cast<size_t>(option)] = list;
    for (Items items(option, list); !items.at_end();) {
        Problem bad;
        const std::string_view item = items.take();
        const std::optional<Rule> rule = parse(option, item, bad);
        if (rule && rule->pattern.empty()) {
            defaults_[static_cast<size_t>(option)] = *rule;
        } else if (rule && size_ < kMaxRules) {
            ++size_;
        } else if (rule) {
            bad = Problem("PATTERN=VALUE may be given ", kMaxRules, " times in all; use globs");
        } else if (!bad.empty() && seems_cut_short(item, items.rest())) {
            bad = Problem(
                in_quotes(trimmed(item)),
                " ends at a ;, which divides items. For a ; in a name write ?, as in 'f[SELECT 1?]=2'");
        }
        if (problem.empty()) problem = bad;
    }
}

}  // namespace perfregion
