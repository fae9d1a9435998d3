// Which functions and loops to measure. This reads no file: it has all from the survey.
#pragma once
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace perfregion::automatic {

// What the second run may add to the program's time.
inline constexpr double kMostSlowdown = 0.05;
// Fewer tell nothing of how often code is entered.
inline constexpr uint64_t kLeastSamples = 200;
// What holds less of the samples is not worth a region.
inline constexpr double kLeastShare = 0.03;

// A function, or all copies of a loop.
struct Scope {
    bool is_loop = false;
    std::string pattern;
    std::string region;
    std::string obstacle;  // why it cannot be measured, as a clause; or empty
    double calls = 0;      // an estimate

    bool is_main() const { return !is_loop && region == "main"; }
};

// So many samples had these scopes around them, the innermost first.
struct Chain {
    std::vector<size_t> scopes;
    uint64_t samples = 0;
    size_t own =
        0;  // how many scopes are the sampled function and its loops; 0 if it is too cold to have one
};

struct Survey {
    std::vector<Scope> scopes;
    std::vector<Chain> chains;
    double sample_nanoseconds = 0;
};

// For each scope, with those of all that it calls.
std::vector<uint64_t> samples_by_scope(const Survey& survey);

// Those that were seen inside themselves.
std::set<size_t> recursive_scopes(const Survey& survey);

struct Pick {
    Scope scope;
    double share;  // of the samples, with those of all that it calls
};

// A hot function or loop that is not measured itself.
struct Omission {
    enum class Reason { obstacle, too_short, too_dear };

    Scope scope;
    double share;  // of its own samples
    Reason reason;
    std::optional<Scope> stand_in;  // the pick that has most of them
};

struct Choice {
    uint64_t samples = 0;
    std::vector<Pick> picks;  // the largest first
    std::vector<Omission> omissions;
};

// `call_nanoseconds` is what measuring one call, or one run of a loop, adds.
Choice choose(const Survey& survey, double call_nanoseconds);

}  // namespace perfregion::automatic
