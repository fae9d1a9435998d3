#include "binary/search/search.hpp"

#include <algorithm>
#include <unordered_map>

#include "binary/search/addresses.hpp"
#include "binary/search/namesakes.hpp"
#include "binary/source/signatures.hpp"

namespace perfregion::binary {
namespace {

// For each pattern, the word that the fewest others have, and of those the longest.
std::vector<std::string_view> telling_words(const std::vector<Matcher>& matchers) {
    std::unordered_map<std::string_view, size_t> uses;
    for (const Matcher& matcher : matchers) {
        for (const std::string& word : matcher.words()) ++uses[word];
    }
    // A very short word is in many symbols by chance.
    const auto rank = [&](std::string_view word) {
        return std::tuple(word.size() < 3, uses[word], ~word.size());
    };
    std::vector<std::string_view> chosen;
    for (const Matcher& matcher : matchers) {
        const auto best = std::ranges::min_element(matcher.words(), {}, rank);
        chosen.push_back(best != matcher.words().end() ? *best : std::string_view());
    }
    return chosen;
}

struct Hit {
    const Symbol* symbol;
    size_t namesake;
    std::string fortran_name = {};  // if the pattern has that for it
    std::string coroutine = {};     // its name and parameters, if the pattern names only that
};

// Only the best fits count, and of a function's names only the first.
struct BestHits {
    Fit fit = Fit::glob;
    std::vector<Hit> hits;
    std::vector<Hit> possible_bodies;

    void offer(Fit offered, const Hit& hit) {
        if (offered < fit) return;
        if (offered > fit) hits.clear();
        fit = offered;
        if (hits.empty() || hits.back().symbol->address != hit.symbol->address) hits.push_back(hit);
    }
};

// A symbol, as all patterns see it.
class Subject {
public:
    Subject(const Object& object, const Symbol& symbol, Namesakes& namesakes)
        : object_(object),
          spellings_(symbol.name(), object.has_fortran()),
          hit_{&symbol, namesakes.add(spellings_.stem(), spellings_.names())} {
        if (auto names = coroutine_of(spellings_.names())) coroutine_.emplace(std::move(*names));
    }

    void offer_to(const Matcher& matcher, BestHits& best) const {
        Hit hit = hit_;
        if (const Fit fit = matcher.fit(spellings_); fit != Fit::none) {
            if (!spellings_.fortran_name().empty() && matcher.fit_as_written(spellings_) == Fit::none)
                hit.fortran_name = spellings_.fortran_name();
            return best.offer(fit, hit);
        }
        const Fit fit = coroutine_ ? matcher.fit(*coroutine_) : Fit::none;
        if (fit == Fit::none) return;
        hit.coroutine = coroutine_->names().name + coroutine_->names().parameters;
        const bool is_rust = spellings_.names().mangling == Mangling::rust;
        const std::optional<bool> is_body = is_rust ? is_async_body(object_, hit.symbol->address) : true;
        if (!is_body) best.possible_bodies.push_back(hit);
        if (is_body.value_or(false)) best.offer(fit, hit);
    }

private:
    const Object& object_;
    Spellings spellings_;
    std::optional<Spellings> coroutine_;  // whose body it may be
    Hit hit_;
};

Matches matches_of(const Object& object, const BestHits& best, const Namesakes& namesakes) {
    std::unordered_map<std::string_view, std::string> bodies;
    std::unordered_map<std::string_view, std::string> possible_bodies;
    for (const Hit& hit : best.hits) {
        if (!hit.coroutine.empty()) bodies.emplace(hit.coroutine, namesakes.region_of(hit.namesake));
    }
    for (const Hit& hit : best.possible_bodies)
        possible_bodies.emplace(hit.coroutine, namesakes.region_of(hit.namesake));

    Matches matches;
    for (const Hit& hit : best.hits) {
        const Stem stem = split_suffix(hit.symbol->name());
        Match match{object.function_of(*hit.symbol), hit.symbol,
                    hit.fortran_name.empty() ? namesakes.region_of(hit.namesake) : hit.fortran_name,
                    stem.is_reshaped, !hit.coroutine.empty()};
        if (!bodies.empty() || !possible_bodies.empty()) {
            const Demangled names(stem.text);
            const std::string key = names.name + names.parameters;
            if (bodies.contains(key)) match.body = bodies[key];
            if (possible_bodies.contains(key)) match.possible_body = possible_bodies[key];
        }
        // With debug symbols the loader shows its private malloc and strlen, which nobody means.
        if (object.is_loader() && std::ranges::none_of(match.function.symbols, &Symbol::is_exported))
            continue;
        matches.push_back(std::move(match));
    }
    return matches;
}

}  // namespace

bool Search::admits(std::string_view path) const {
    return std::ranges::any_of(patterns_, [&](const Pattern& pattern) { return pattern.admits(path); });
}

void Search::prepare() {
    if (finder_) return;
    matchers_.clear();
    for (const Pattern& pattern : patterns_) matchers_.emplace_back(pattern);
    finder_.emplace(telling_words(matchers_));
}

std::vector<Matches> Search::look_in(const Object& object) {
    std::vector<Matches> found = look_for_names(object);
    look_for_addresses(object, found);
    return found;
}

// A function that has a symbol gets the region that its name would give it.
void Search::look_for_addresses(const Object& object, std::vector<Matches>& found) const {
    std::vector<Match*> named;
    std::vector<Pattern> names;
    for (size_t i = 0; i < patterns_.size(); ++i) {
        if (!has_address_in(patterns_[i], object)) continue;
        const auto function = function_starting_at(object, patterns_[i].address().value_or(0));
        if (!function) continue;
        const Symbol* symbol = function->symbols.empty() ? nullptr : function->symbols.data();
        found[i] = {{*function, symbol, name_of_address(object, function->address), false}};
        if (symbol == nullptr) continue;
        named.push_back(found[i].data());
        names.emplace_back(std::string(symbol->name()) + '@').take_literally();
    }
    if (names.empty()) return;
    const std::vector<Matches> by_name = Search(std::move(names)).look_for_names(object);
    for (size_t i = 0; i < named.size(); ++i) {
        for (const Match& match : by_name[i]) {
            if (match.function.address != named[i]->function.address) continue;
            named[i]->region = match.region;
            named[i]->is_clone = match.is_clone;
        }
    }
}

std::vector<Matches> Search::look_for_names(const Object& object) {
    prepare();
    std::vector<bool> admitted;
    admitted.reserve(patterns_.size());
    for (const Pattern& pattern : patterns_)
        admitted.push_back(!pattern.address() && pattern.admits(object.path()));

    std::vector<BestHits> best(patterns_.size());
    Namesakes namesakes;
    std::vector<uint32_t> likely;
    for (const Symbol& symbol : object.symbols()) {
        const std::string_view name = symbol.name();
        finder_->find(name, likely);
        std::erase_if(likely, [&](uint32_t i) { return !admitted[i] || !matchers_[i].may_fit(name); });
        if (likely.empty()) continue;
        const Subject subject(object, symbol, namesakes);
        for (const uint32_t i : likely) subject.offer_to(matchers_[i], best[i]);
    }

    std::vector<Matches> found(patterns_.size());
    for (size_t i = 0; i < found.size(); ++i) {
        found[i] = matches_of(object, best[i], namesakes);
        if (best[i].fit == Fit::exact && patterns_[i].is_glob()) {
            patterns_[i].take_literally();
            finder_.reset();
        }
    }
    return found;
}

}  // namespace perfregion::binary
