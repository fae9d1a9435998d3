// What is done with untrusted bytes, for libFuzzer and for the test that replays its inputs.
// A target may refuse its input, but returns; it throws only where a promise is broken.
#pragma once
#include <array>
#include <string_view>

namespace perfregion::fuzz {

void recording(std::string_view bytes);  // a process file, or a manifest
void saved_report(std::string_view bytes);
void events(std::string_view bytes);
void metrics(std::string_view bytes);

struct Target {
    std::string_view name;  // of its folder in inputs/
    void (*run)(std::string_view);
};

inline constexpr std::array kTargets{Target{"recording", recording}, Target{"saved_report", saved_report},
                                     Target{"events", events}, Target{"metrics", metrics}};

}  // namespace perfregion::fuzz
