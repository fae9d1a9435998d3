// The regions of known length with which `perfregion calibrate` checks the verdicts, and their truths.
#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace perfregion::probe {

inline constexpr const char* kChainsArgument = "chains";

// What is aimed at, in nanoseconds. A chain has a whole number of multiplications.
inline constexpr uint64_t kChainLengths[] = {10,      20,      50,      100,      200,    500,
                                             1'000,   2'000,   5'000,   10'000,   20'000, 50'000,
                                             100'000, 200'000, 500'000, 1'000'000};

// A `parent` holds a chain of its own and then the `nested` region, so it is twice as long.
enum Setting : size_t { alone, nested, parent, after_misses };
inline constexpr const char* kSettingNames[] = {"alone", "nested", "parent", "after misses"};

template <class T>
using ForEachChain = std::array<std::array<T, std::size(kChainLengths)>, std::size(kSettingNames)>;

// Constant, as the names in most programs are.
inline constexpr auto kChainRegions = [] {
    ForEachChain<std::array<char, 3>> names{};
    for (size_t setting = 0; setting < names.size(); ++setting) {
        for (size_t length = 0; length < names[setting].size(); ++length)
            names[setting][length] = {static_cast<char>('A' + setting), static_cast<char>('a' + length),
                                      '\0'};
    }
    return names;
}();

struct ChainResults {
    ForEachChain<double> nanoseconds;  // of one call, without markers
};

}  // namespace perfregion::probe
