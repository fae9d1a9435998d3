// The options of `run` that only set a variable, for the library to read.
#pragma once
#include <map>
#include <string>

#include "common/settings/settings.hpp"

namespace perfregion {

struct SettingFlag {
    const char* names;
    const char* type;  // null for a switch, which sets its variable to 1 or 0
    const char* variable;
    char joiner;  // what goes between the values of repeats; 0 where the last one wins
    const char* help;
};

inline constexpr SettingFlag kSettingFlags[] = {
    {"-e,--events", "LIST", variable::kEvents, ',',
     "Events, split at commas; time is always counted. Those in {a,b} take their turn together\n"
     "Default: instructions,cycles,L1-dcache-load-misses,branch-misses"},
    {"-m,--mode", "MODE", variable::kMode, 0,
     "auto (default), rdpmc, mapped, read, ioctl, or simulate where there is no PMU"},
    {"--cache", "SIZES", variable::kCache, ',',
     "The simulated caches: host, or sizes and ways such as l1=48K:12,llc=32M"},
    {"-o,--output", "DIR", variable::kOutput, 0, "Where to record; perfregion-out by default"},
    {"-f,--function", "PATTERN", variable::kFunction, ';',
     "Make each call of a function a region; repeatable, or a list\n"
     "A name, a C++ or Rust name, a glob or an address; PATTERN@LIB looks in one library"},
    {"--lap", "FUNCTION", variable::kLap, ';',
     "Make a region from one call of a function to the next; repeatable, or a list"},
    {"--loop", "FILE:LINE", variable::kLoop, ';',
     "Make each run of a loop a region, in a program built with -g; repeatable, or a list\n"
     "ADDRESS@FILE names one without debug information"},
    {"--openmp", nullptr, variable::kOpenMp, 0, "Make each OpenMP parallel region and task a region"},
    {"--all-threads", nullptr, variable::kAllThreads, 0,
     "Count every thread of the process in each region, and not only the one that marks it"},
    {"--adapters", "LIST", variable::kAdapters, ',',
     "Other tools' markers to take: likwid,papi,nvtx (default), all or none"},
    {"--ops", "SOURCE", variable::kOps, ';',
     "A hooked call's operations: arg1, arg2... or return\n"
     "PATTERN=SOURCE is for those functions only; repeatable"},
    {"--split", "SOURCE", variable::kSplit, ';',
     "A region for each value of an argument: arg1, arg2:string or arg3:log2\n"
     "PATTERN=SOURCE is for those functions only; repeatable"},
    {"--skip", "N", variable::kSkip, ';', "Leave out a region's first N calls on each thread; or PATTERN=N"},
    {"--every", "N", variable::kEvery, ';', "Measure one call in each N; PATTERN=N in those regions only"},
    {"--callers", "N", variable::kCallers, 0, "Split regions by their N nearest callers"},
    {"--series", nullptr, variable::kSeries, 0, "Keep every call, to show how a region changed over the run"},
    {"--series-limit", "SIZE", variable::kSeriesLimit, 0,
     "The most that a process keeps; 1G by default. A bare number is in MiB"},
    {"--hot", nullptr, variable::kHot, 0, "Show the hottest functions and lines in each region"},
    {"--hot-event", "EVENT", variable::kHotEvent, 0, "What --hot samples; cycles, or else cpu-clock"},
    {"--hot-rate", "HZ", variable::kHotRate, 0, "Samples a second for --hot; 4000 by default"},
};

// The values of the flags that were given, by variable.
using FlagValues = std::map<std::string, std::string>;

// Puts the flags into our own environment, over their variables, and reads it as the library will.
// Throws a LaunchError for a bad value.
Settings adopt_settings(const FlagValues& flags);

}  // namespace perfregion
