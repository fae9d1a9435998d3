#include "binary/search/search.hpp"

#include <algorithm>
#include <unordered_map>

#include "binary/search/namesakes.hpp"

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
};

// Only the best fits count, and of a function's names only the first.
struct BestHits {
    Fit fit = Fit::glob;
    std::vector<Hit> hits;

    void offer(Fit offered, const Hit& hit) {
        if (offered < fit) return;
        if (offered > fit) hits.clear();
        fit = offered;
        if (hits.empty() || hits.back().symbol->address != hit.symbol->address) hits.push_back(hit);
    }
};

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
    prepare();
    std::vector<bool> admitted;
    admitted.reserve(patterns_.size());
    for (const Pattern& pattern : patterns_) admitted.push_back(pattern.admits(object.path()));

    std::vector<BestHits> best(patterns_.size());
    Namesakes namesakes;
    std::vector<uint32_t> likely;
    for (const Symbol& symbol : object.symbols()) {
        const std::string_view name = symbol.name();
        finder_->find(name, likely);
        std::erase_if(likely, [&](uint32_t i) { return !admitted[i] || !matchers_[i].may_fit(name); });
        if (likely.empty()) continue;
        const Spellings spellings(name);
        const Hit hit{&symbol, namesakes.add(spellings.stem(), spellings.names())};
        for (const uint32_t i : likely) best[i].offer(matchers_[i].fit(spellings), hit);
    }

    std::vector<Matches> found(patterns_.size());
    for (size_t i = 0; i < found.size(); ++i) {
        for (const auto& [symbol, namesake] : best[i].hits) {
            found[i].push_back({object.function_of(*symbol), symbol, namesakes.region_of(namesake),
                                split_suffix(symbol->name()).is_reshaped});
        }
        if (best[i].fit == Fit::exact && patterns_[i].is_glob()) {
            patterns_[i].take_literally();
            finder_.reset();
        }
    }
    return found;
}

}  // namespace perfregion::binary
