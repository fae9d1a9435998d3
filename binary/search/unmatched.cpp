#include "binary/search/unmatched.hpp"

#include <fmt/format.h>

#include "binary/names/quoted.hpp"
#include "binary/names/spelling.hpp"
#include "binary/search/addresses.hpp"
#include "binary/source/signatures.hpp"
#include "common/base/nearest.hpp"

namespace perfregion::binary {
namespace {

// Each takes a comparison with every symbol, and nobody reads a thousand suggestions.
constexpr size_t kMostWithSuggestions = 10;

constexpr size_t kFar = SIZE_MAX / 2;

// kFar unless the name is a likely typo, or holds what is wanted.
size_t distance_between(std::string_view wanted, std::string_view name) {
    const size_t difference = std::max(wanted.size(), name.size()) - std::min(wanted.size(), name.size());
    if (wanted.size() >= 4 && name.find(wanted) != std::string_view::npos)
        return std::min<size_t>(difference, 2);
    const size_t distance = difference > most_typos_in(wanted) ? kFar : edit_distance(wanted, name);
    return distance > most_typos_in(wanted) ? kFar : distance;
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
        const size_t limit = nearest_.size() == kMost ? nearest_.back().distance : kFar;
        size_t distance = distance_between(last_, last);
        if (whole_.find("::") != std::string::npos)
            distance = std::min(distance + 1, distance_between(whole_, plain));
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
            text.append(text.empty() ? "; nearest: " : ", ").append(function_in_message(near.name, kLongest));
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
    Fate fate;
    std::string async_body;    // a Rust closure that may be one
    std::string missed_in;     // a file that has it, and that the pattern admits
    std::string found_in;      // a file that has it, and that the pattern leaves out
    bool saw_library = false;  // one that the pattern admits
    std::string stripped_program;
    std::string debug_problem;
    std::string of_address;  // why it is no function's
    bool program_lacks_dwarf = false;
};

void look_again(const Object& object, std::vector<Findings>& all) {
    std::vector<Pattern> anywhere;
    anywhere.reserve(all.size());
    for (const Findings& findings : all) anywhere.emplace_back(fmt::format("{}@", findings.pattern->name()));
    const std::vector<Matches> found = Search(anywhere).look_in(object);
    for (size_t i = 0; i < found.size(); ++i) {
        if (all[i].pattern->address()) continue;
        std::string& file = all[i].pattern->admits(object.path()) ? all[i].missed_in : all[i].found_in;
        if (!found[i].empty() && file.empty()) file = object.file_name();
    }
}

void find_nearest(const Object& object, std::vector<Findings>& all) {
    std::vector<Findings*> asking;
    for (Findings& findings : all) {
        if (findings.suggestions && findings.pattern->admits(object.path())) asking.push_back(&findings);
    }
    if (asking.empty()) return;
    for (const Symbol& symbol : object.symbols()) {
        const Spellings spellings(symbol.name(), object.has_fortran());
        const Demangled& names = spellings.names();
        const std::string plain = spellings.fortran_name().empty() ? without_templates(names.name)
                                                                   : std::string(spellings.fortran_name());
        const std::string_view last = last_component(plain);
        const auto coroutine = names.mangling == Mangling::rust ? coroutine_of(names) : std::nullopt;
        for (Findings* findings : asking) {
            findings->suggestions->consider(names, plain, last);
            if (coroutine && without_templates(coroutine->name) == findings->pattern->name() &&
                is_async_body(object, symbol.address).value_or(true))
                findings->async_body = names.name;
        }
    }
}

void examine_address(const Object& object, bool is_program, uint64_t address, Findings& findings) {
    const bool is_meant = is_program || !findings.pattern->library().empty();
    if (!is_meant || (!is_program && !findings.of_address.empty())) return;
    if (!function_starting_at(object, address)) {
        findings.of_address = advice_on_address(object, address);
    } else if (has_address_in(*findings.pattern, object)) {
        findings.missed_in = object.file_name();
    } else {
        findings.of_address = "an address alone is a program's; write " + name_of_address(object, address);
    }
}

void examine(const Object& object, const std::string& title, std::vector<Findings>& all) {
    const bool is_program = !title.empty();
    std::vector<InlineQuery> queries;
    for (Findings& findings : all) {
        const Pattern& pattern = *findings.pattern;
        if (!pattern.admits(object.path())) continue;
        findings.saw_library = true;
        if (const auto address = pattern.address()) {
            examine_address(object, is_program, *address, findings);
            continue;
        }
        if (is_program) {
            if (object.is_stripped()) findings.stripped_program = title;
            findings.program_lacks_dwarf = object.debug_info().empty();
        }
        // The system's debug files are large and compressed, and seldom where the user's function is.
        if (is_program || !pattern.library().empty() || has_dwarf(object.file()))
            queries.push_back({&pattern, &findings.fate});
    }
    find_inlined(object, queries);
    find_nearest(object, all);
    look_again(object, all);
    if (queries.empty() || object.debug_info().problem().empty()) return;
    for (Findings& findings : all) {
        if (findings.debug_problem.empty() && findings.pattern->admits(object.path()))
            findings.debug_problem = fmt::format("it may have been inlined in {}, but {}", object.file_name(),
                                                 object.debug_info().problem());
    }
}

std::string explanation_of(const Findings& findings) {
    const Pattern& pattern = *findings.pattern;
    if (!findings.missed_in.empty()) {
        return fmt::format(
            "{} is in {}, but no process hooked it: the file has changed, or could not be searched while the "
            "program ran",
            in_message(pattern.text()), in_message(findings.missed_in));
    }
    if (!findings.of_address.empty())
        return fmt::format("no function starts at {}: {}", in_message(pattern.text()), findings.of_address);
    std::string text = "no function matches " + in_message(pattern.text());
    if (!findings.fate.hosts.empty())
        return fmt::format(
            "{}: it was inlined into {}; hook there, name a loop in it with --loop, or mark it noinline",
            text, findings.fate.hosts.text());
    if (!findings.async_body.empty())
        return fmt::format("{}: it was inlined; if it is async, its body runs as {}: hook that", text,
                           function_in_message(findings.async_body));
    if (findings.fate.is_defined && findings.found_in.empty() && !pattern.is_glob())
        return text +
               ": the compiler left it no code of its own, since it is unused or the same as another "
               "function";
    if (!pattern.library().empty() && !findings.saw_library)
        text += ": no library is called " + in_message(pattern.library());
    if (!findings.found_in.empty()) return text + "; it is in " + in_message(findings.found_in);
    if (findings.suggestions) text += findings.suggestions->clause();
    if (!findings.stripped_program.empty()) {
        text += fmt::format(
            "; {} is stripped: install its debug symbols, or name a library's function, or an address that "
            "--hot prints",
            findings.stripped_program);
    } else if (!findings.debug_problem.empty()) {
        text += "; " + findings.debug_problem;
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
        if (i < kMostWithSuggestions && !patterns[i].address()) all[i].suggestions.emplace(patterns[i]);
    }
    for (const SearchedFile& file : files) {
        try {
            examine(Object(file.path, file.name), file.title, all);
        } catch (const Unreadable&) {  // NOLINT(bugprone-empty-catch): the search has warned of it
        }
    }
    std::vector<std::string> lines;
    lines.reserve(all.size());
    for (const Findings& findings : all) lines.push_back(explanation_of(findings));
    return lines;
}

}  // namespace perfregion::binary
