#include "common/values/words.hpp"

#include "common/base/nearest.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

// Other words for a choice.
constexpr Hint kSynonyms[] = {
    {"text txt plain stdio", "table"},
    {"md", "markdown"},
    {"flame flamegraph collapsed stacks", "folded"},
    {"trace chrome", "perfetto"},
    {"kcachegrind cachegrind", "callgrind"},
    {"valgrind cachegrind simulation simulated simulator", "simulate"},
    {"automatic default", "auto"},
    {"ops operation", "op"},
};

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
    while (!words.empty()) {
        if (equal_ignoring_case(word, take_field(words, ' '))) return true;
    }
    return false;
}

std::optional<bool> boolean_of(std::string_view text) {
    text = trimmed(text);
    if (parse_unsigned(text) == 1U || is_among(text, "true yes y on")) return true;
    if (parse_unsigned(text) == 0U || is_among(text, "false no n off")) return false;
    return std::nullopt;
}

std::optional<bool> parse_boolean(std::string_view text, Problem& problem) {
    const std::optional<bool> value = boolean_of(text);
    if (!value)
        problem = Problem(in_quotes(trimmed(text)),
                          " is neither on nor off; give 1, true, yes or on, or 0, false, no or off");
    return value;
}

std::optional<size_t> parse_choice(std::string_view text, std::string_view what,
                                   std::span<const std::string_view> names, Problem& problem) {
    text = trimmed(text);
    NearestName nearest(text);
    for (size_t i = 0; i < names.size(); ++i) {
        if (equal_ignoring_case(text, names[i])) return i;
        nearest.offer(names[i]);
        for (const Hint& synonyms : kSynonyms) {
            if (synonyms.answer == names[i] && is_among(text, synonyms.words)) nearest.settle_on(names[i]);
        }
    }
    problem = Problem("unknown ", what, ' ', in_quotes(text), nearest.question(),
                      nearest.best().empty() ? "; give " : " Give ");
    for (size_t i = 0; i < names.size(); ++i)
        problem.append(i == 0 ? "" : i + 1 == names.size() ? " or " : ", ", names[i]);
    return std::nullopt;
}

std::string_view hint_for(std::string_view word, std::span<const Hint> hints) {
    for (const Hint& hint : hints) {
        if (is_among(word, hint.words)) return hint.answer;
    }
    return {};
}

}  // namespace perfregion
