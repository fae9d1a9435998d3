// Finds any of thousands of words in one pass over a text, in either case (Aho and Corasick's automaton).
#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace perfregion::binary {

class WordFinder {
public:
    // Words have only letters, digits and underscores. An empty one is in every text.
    explicit WordFinder(std::span<const std::string_view> words);

    // Replaces `found` with the indices of the words that are in the text, in order.
    void find(std::string_view text, std::vector<uint32_t>& found) const;

private:
    static constexpr size_t kLetters = 38;
    struct State {
        std::array<uint32_t, kLetters> next{};
        std::vector<uint32_t> words;  // those that end here
    };
    std::vector<State> states_;
    std::vector<uint32_t> empty_words_;
};

}  // namespace perfregion::binary
