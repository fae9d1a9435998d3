#include "preload/patching/patterns.hpp"

#include <algorithm>
#include <utility>

#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "common/recording/origins.hpp"
#include "preload/process/notes.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion {
namespace {

constinit Pattern kept_patterns[plan::kMaxPatterns]{};
size_t pattern_count;

// False past the limit.
bool keep(const PatternList& list) {
    const char* copy = keep_text(list.patterns);
    bool all_fit = true;
    for_each_pattern({list.origin, copy != nullptr ? copy : ""}, [&](std::string_view text) {
        all_fit = pattern_count != plan::kMaxPatterns;
        // Nobody misses the whole of a list: its items are explained.
        if (all_fit)
            kept_patterns[pattern_count++] = {text, list.origin, false, may_be_several(text, list.origin)};
    });
    return all_fit;
}

}  // namespace

void Pattern::add_to(Request& request) const {
    const char kind = plan::kPatternLetters[index_of(origin)];
    const char letter = is_literal ? static_cast<char>(kind - 'a' + 'A') : kind;
    request.add({&letter, 1}, text);
}

void keep_patterns(const Settings& settings) {
    if (std::ranges::all_of(settings.pattern_lists(), keep)) return;
    note_warning("refused", Problem("only the first ", plan::kMaxPatterns, " patterns are used: use a glob"));
}

std::span<const Pattern> patterns() { return {kept_patterns, pattern_count}; }

bool note_matches(const plan::FilePlan& plan) {
    const std::span matches = plan[plan.matches];
    bool changed = false;
    for (size_t i = 0; i < std::min(matches.size(), pattern_count); ++i) {
        Pattern& pattern = kept_patterns[i];
        if (matches[i] == plan::Match::none) continue;
        if (!std::exchange(pattern.has_matched, true)) note_matched(pattern.text);
        if (matches[i] == plan::Match::literally && !std::exchange(pattern.is_literal, true)) changed = true;
    }
    return changed;
}

}  // namespace perfregion
