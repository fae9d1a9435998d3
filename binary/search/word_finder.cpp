#include "binary/search/word_finder.hpp"

#include <algorithm>
#include <queue>

#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

// 0 for what no word has.
constexpr auto kLetterNumbers = [] {
    std::array<uint8_t, 256> numbers{};
    for (size_t c = 0; c < numbers.size(); ++c) {
        constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789_";
        numbers[c] = static_cast<uint8_t>(kAlphabet.find(lower_case(static_cast<char>(c))) + 1);
    }
    return numbers;
}();

size_t number_of_letter(char c) { return kLetterNumbers[static_cast<unsigned char>(c)]; }

}  // namespace

WordFinder::WordFinder(std::span<const std::string_view> words) : states_(1) {
    // A state is a prefix of some words. A long word's first letters tell enough.
    constexpr size_t kLongest = 48;
    for (uint32_t index = 0; index < words.size(); ++index) {
        uint32_t state = 0;
        for (const char c : first_chars(words[index], kLongest)) {
            const size_t letter = number_of_letter(c);
            if (states_[state].next[letter] == 0) {
                states_[state].next[letter] = static_cast<uint32_t>(states_.size());
                states_.emplace_back();
            }
            state = states_[state].next[letter];
        }
        (state == 0 ? empty_words_ : states_[state].words).push_back(index);
    }

    // Where a state has no way on, it takes that of its longest suffix that is a state too.
    struct Pending {
        uint32_t state;
        uint32_t suffix;
    };
    std::queue<Pending> pending;
    for (const uint32_t first : states_[0].next) {
        if (first != 0) pending.push({first, 0});
    }
    for (; !pending.empty(); pending.pop()) {
        State& state = states_[pending.front().state];
        const State& suffix = states_[pending.front().suffix];
        state.words.insert(state.words.end(), suffix.words.begin(), suffix.words.end());
        for (size_t letter = 0; letter < kLetters; ++letter) {
            if (state.next[letter] != 0) {
                pending.push({state.next[letter], suffix.next[letter]});
            } else {
                state.next[letter] = suffix.next[letter];
            }
        }
    }
}

void WordFinder::find(std::string_view text, std::vector<uint32_t>& found) const {
    found = empty_words_;
    const State* state = states_.data();
    for (const char c : text) {
        state = &states_[state->next[number_of_letter(c)]];
        for (const uint32_t word : state->words) found.push_back(word);
    }
    if (found.size() == empty_words_.size()) return;
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

}  // namespace perfregion::binary
