#include "binary/search/unmatched.hpp"

#include <fmt/core.h>

#include "binary/names/quoted.hpp"
#include "binary/names/spelling.hpp"
#include "common/base/nearest.hpp"

namespace perfregion::binary {
namespace {

// Each takes a comparison with every symbol, and nobody reads a thousand suggestions.
constexpr size_t kMostWithSuggestions = 10;

// Whatever it returns from `limit` up says only that.
size_t distance_between(std::string_view wanted, std::string_view name, size_t limit) {
    const size_t difference = std::max(wanted.size(), name.size()) - std::min(wanted.size(), name.size());
    if (wanted.size() >= 4 && name.find(wanted) != std::string_view::npos)
        return std::min<size_t>(difference, 2);
    return difference >= limit ? difference : edit_distance(wanted, name);
}

// The names that are most like a pattern.
class Suggestions {
public:
    explicit Suggestions(const Pattern& pattern)
        : last_(Matcher(pattern).unqualified()),
          whole_(first_chars(pattern.name(), pattern.name().find('('))),
          shows_parameters_(whole_.size() != pattern.name().size()) {
        if (pattern.is_glob()) std::erase(last_, '*');
    }

    // Scopes are often left out or mistaken, so the last component may be near by itself.
    void consider(const Demangled& names, std::string_view plain, std::string_view last) {
        const size_t limit = nearest_.size() == kMost ? nearest_.back().distance : SIZE_MAX;
        size_t distance = distance_between(last_, last, limit);
        if (whole_.find("::") != std::string::npos)
            distance = std::min(distance + 1, distance_between(whole_, plain, limit));
        if (distance >= limit) return;
        const std::string name = shows_parameters_ ? names.name + names.parameters : std::string(plain);
        if (std::ranges::find(nearest_, name, &Near::name) != nearest_.end()) return;
        nearest_.insert(std::ranges::upper_bound(nearest_, distance, {}, &Near::distance), {distance, name});
        if (nearest_.size() > kMost) nearest_.pop_back();
    }

    std::string clause() const {
        constexpr size_t kLongest = 127;
        std::string text;
        for (const Near& near : nearest_) {
            if (near.distance > nearest_[0].distance + 2) break;
            text.append(text.empty() ? "; nearest: " : ", ")
                .append(in_message(first_chars(near.name, kLongest)));
        }
        return text;
    }

private:
    static constexpr size_t kMost = 3;
    struct Near {
        size_t distance;
        std::string name;
    };
    std::string last_;
    std::string whole_;
    bool shows_parameters_;
    std::vector<Near> nearest_;
};

// What the files have shown about one pattern.
struct Findings {
    const Pattern* pattern = nullptr;
    std::optional<Suggestions> suggestions;
    NameList hosts;
    std::string found_in;      // a file that has it, and that the pattern leaves out
    bool saw_library = false;  // one that the pattern admits
    bool program_is_stripped = false;
    bool program_lacks_dwarf = false;
};

void look_elsewhere(const Object& object, std::vector<Findings>& all) {
    std::vector<Findings*> asking;
    std::vector<Pattern> anywhere;
    for (Findings& findings : all) {
        if (findings.pattern->admits(object.path()) || !findings.found_in.empty()) continue;
        asking.push_back(&findings);
        anywhere.emplace_back(fmt::format("{}@", findings.pattern->name()));
    }
    if (asking.empty()) return;
    const std::vector<Matches> found = Search(anywhere).look_in(object);
    for (size_t i = 0; i < found.size(); ++i) {
        if (!found[i].empty()) asking[i]->found_in = object.file_name();
    }
}

void find_nearest(const Object& object, std::vector<Findings>& all) {
    std::vector<Suggestions*> asking;
    for (Findings& findings : all) {
        if (findings.suggestions && findings.hosts.empty() && findings.pattern->admits(object.path()))
            asking.push_back(&*findings.suggestions);
    }
    if (asking.empty()) return;
    for (const Symbol& symbol : object.symbols()) {
        const Demangled names(split_suffix(symbol.name()).text);
        const std::string plain = without_templates(names.name);
        const std::string_view last = last_component(plain);
        for (Suggestions* suggestions : asking) suggestions->consider(names, plain, last);
    }
}

void examine(const Object& object, bool is_program, std::vector<Findings>& all) {
    std::vector<InlineQuery> queries;
    for (Findings& findings : all) {
        const Pattern& pattern = *findings.pattern;
        if (!pattern.admits(object.path())) continue;
        findings.saw_library = true;
        if (is_program) {
            findings.program_is_stripped = object.is_stripped();
            findings.program_lacks_dwarf = object.debug_info().empty();
        }
        // The system's debug files are large and compressed, and seldom where the user's function is.
        if (is_program || !pattern.library().empty() || has_dwarf(object.file()))
            queries.push_back({&pattern, &findings.hosts});
    }
    find_inlined(object, queries);
    find_nearest(object, all);
    look_elsewhere(object, all);
}

std::string explanation_of(const Findings& findings) {
    const Pattern& pattern = *findings.pattern;
    std::string text = "no function matches " + in_message(pattern.text());
    if (!findings.hosts.empty())
        return fmt::format("{}: it was inlined into {}; hook there, or mark it noinline", text,
                           findings.hosts.text());
    if (!pattern.library().empty() && !findings.saw_library)
        text += ": no library is called " + in_message(pattern.library());
    if (!findings.found_in.empty()) return text + "; it is in " + in_message(findings.found_in);
    if (findings.suggestions) text += findings.suggestions->clause();
    if (findings.program_is_stripped) {
        text += "; the program is stripped: install its debug symbols, or name a library's function";
    } else if (pattern.library().empty() && findings.program_lacks_dwarf) {
        text += "; if it was inlined, a build with -g shows where";
    }
    return text;
}

}  // namespace

std::vector<std::string> explain_unmatched(std::span<const Pattern> patterns,
                                           std::span<const SearchedFile> files) {
    std::vector<Findings> all(patterns.size());
    for (size_t i = 0; i < all.size(); ++i) {
        all[i].pattern = &patterns[i];
        if (i < kMostWithSuggestions) all[i].suggestions.emplace(patterns[i]);
    }
    for (const SearchedFile& file : files) {
        try {
            examine(Object(file.path, file.name), file.is_program, all);
        } catch (const Unreadable&) {  // NOLINT(bugprone-empty-catch): the search has warned of it
        }
    }
    std::vector<std::string> lines;
    lines.reserve(all.size());
    for (const Findings& findings : all) lines.push_back(explanation_of(findings));
    return lines;
}

}  // namespace perfregion::binary
