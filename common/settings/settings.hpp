// What the user asked for, as it reaches the library: through the environment.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"
#include "common/recording/layout.hpp"
#include "common/settings/patterns.hpp"
#include "common/settings/rules.hpp"
#include "common/values/numbers.hpp"

namespace perfregion {

using layout::Mode;
inline constexpr Mode kModes[] = {Mode::automatic, Mode::rdpmc, Mode::mapped,
                                  Mode::read,      Mode::ioctl, Mode::simulate};

namespace variable {
inline constexpr const char* kEvents = "PERFREGION_EVENTS";
inline constexpr const char* kMode = "PERFREGION_MODE";
inline constexpr const char* kOutput = "PERFREGION_OUTPUT";
inline constexpr const char* kFunction = "PERFREGION_FUNCTION";
inline constexpr const char* kLap = "PERFREGION_LAP";
inline constexpr const char* kLoop = "PERFREGION_LOOP";
inline constexpr const char* kOpenMp = "PERFREGION_OPENMP";
inline constexpr const char* kAllThreads = "PERFREGION_ALL_THREADS";
inline constexpr const char* kAdapters = "PERFREGION_ADAPTERS";
inline constexpr const char* kOps = "PERFREGION_OPS";
inline constexpr const char* kSplit = "PERFREGION_SPLIT";
inline constexpr const char* kSkip = "PERFREGION_SKIP";
inline constexpr const char* kEvery = "PERFREGION_EVERY";
inline constexpr const char* kCallers = "PERFREGION_CALLERS";
inline constexpr const char* kSeries = "PERFREGION_SERIES";
inline constexpr const char* kSeriesLimit = "PERFREGION_SERIES_LIMIT";
inline constexpr const char* kHot = "PERFREGION_HOT";
inline constexpr const char* kHotEvent = "PERFREGION_HOT_EVENT";
inline constexpr const char* kHotRate = "PERFREGION_HOT_RATE";
inline constexpr const char* kCache = "PERFREGION_CACHE";  // the launcher reads it
// PAPI's own, which stands in for ours.
inline constexpr const char* kPapiEvents = "PAPI_EVENTS";
// Not a setting: it ties the processes of one run together. See recording/run.hpp.
inline constexpr const char* kRun = "PERFREGION_RUN";
// Under simulation, this holds the variables that the launcher sets, each as NAME=SIZE:VALUE, and then
// filling. Its size is fixed, so that they do not move the heap of a program that copies its environment.
inline constexpr const char* kPacked = "PERFREGION_PACKED";
// Not a setting either: the system calls that an inherited seccomp filter forbids. See
// preload/support/seccomp.hpp.
inline constexpr const char* kForbiddenCalls = "PERFREGION_FORBIDDEN_CALLS";
// Nor is this: the socket of the launcher that takes samples. See sampling/messages.hpp.
inline constexpr const char* kSampler = "PERFREGION_SAMPLER";
// Where the PMUs are described, in place of /sys/bus/event_source/devices.
inline constexpr const char* kSysfs = "PERFREGION_SYSFS";
// The CPU to choose event codes for, in place of this one. See events/cpu_model.hpp.
inline constexpr const char* kCpu = "PERFREGION_CPU";
// A folder of event lists in perf's JSON. See events/tables/.
inline constexpr const char* kEventTables = "PERFREGION_EVENT_TABLES";
}  // namespace variable

inline constexpr const char* kDefaultOutput = "perfregion-out";

inline constexpr Bounds kSeriesLimits{64 * kKibibyte, 64 * kGibibyte};
inline constexpr uint32_t kMaxCallers = 32;

inline constexpr std::string_view kAdapterNames[] = {"likwid", "papi", "nvtx", "all", "none"};

// The tools whose markers become regions.
struct Adapters {
    bool likwid = true;
    bool papi = true;
    bool nvtx = true;
};

struct Settings {
    std::string_view events;  // empty: the defaults
    bool events_are_papis = false;
    bool takes_passes = false;  // so the defaults need not fit together
    Mode mode = Mode::automatic;
    std::string_view output = kDefaultOutput;
    std::string_view functions;  // see patterns.hpp
    std::string_view laps;       // likewise
    std::string_view loops;      // likewise
    bool openmp = false;
    bool all_threads = false;
    Adapters adapters;
    Rules rules;
    uint32_t callers = 0;
    bool series = false;
    uint64_t series_limit = kGibibyte;  // bytes for each process
    bool hot = false;                   // either of the next two implies it
    std::string_view hot_event;         // empty: the default
    uint64_t hot_rate = 0;              // samples a second; 0: the default

    std::array<PatternList, 3> pattern_lists() const {
        using layout::Origin;
        return {{{Origin::function, functions}, {Origin::lap, laps}, {Origin::loop, loops}}};
    }
    bool has_patterns() const { return !functions.empty() || !laps.empty() || !loops.empty(); }
};

// Reads `environ` itself, since a program may bring its own getenv; then variable::kPacked. Empty if unset.
std::string_view environment_value(std::string_view name);

// A bad value keeps its default, and the first one is described in `problem`.
Settings settings_from_environment(Problem& problem);

std::optional<Mode> parse_mode(std::string_view text, Problem& problem);
std::optional<Adapters> parse_adapters(std::string_view text, Problem& problem);
const char* name_of(Mode mode);

}  // namespace perfregion
