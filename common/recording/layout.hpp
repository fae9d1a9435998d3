// The file that each profiled process maps and updates in place: a ProcessHeader, then records.
// It is valid at every instant, so that a live or a killed process can be read.
// Little-endian; a reference to a record is its offset in the file, and 0 is none.
// A record may grow at its end. What an older record is too short to hold reads as zeros.
#pragma once
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace perfregion::layout {

inline constexpr uint32_t kFormat = 1;
inline constexpr uint64_t kMagic = 0x3147455246524550;  // "PERFREG1"
inline constexpr const char* kProcessSuffix = ".process";

inline constexpr uint32_t kMaxEvents = 32;
inline constexpr uint32_t kMaxColumns = kMaxEvents + 1;
inline constexpr uint32_t kMaxGroups = 32;
inline constexpr uint32_t kMaxDepth = 4096;
inline constexpr uint32_t kMaxNameBytes = 65535;
inline constexpr uint32_t kMaxNodes = 1000000;  // in one process

// A column is one quantity that is counted. Column 0 is wall time, in ticks.
inline constexpr uint32_t kTimeColumn = 0;
inline constexpr uint32_t kNoColumn = UINT32_MAX;

// Records start on cache lines of their own, so that threads share none.
inline constexpr uint32_t kAlignment = 64;

enum class Mode : uint32_t { automatic, rdpmc, read, ioctl, simulate, mapped };
inline constexpr Mode kLastMode = Mode::mapped;

// Says that the clock advanced by `ticks` in `nanoseconds`.
struct ClockRate {
    uint64_t ticks;
    uint64_t nanoseconds;
};

// Calls that a process could not record at all. It counts them in its own file if it has one, and else in
// the launcher's plan or in the file of the process that forked it.
struct Unrecorded {
    enum Cause : uint32_t {
        no_descriptors = 1,
        seccomp = 2,
        new_root = 4,
        other_libc = 8,
        failure = 16,  // see `error`
    };
    uint64_t calls;
    uint32_t causes;
    int32_t error;
};

// The CPU time of a process since the library started, without our set-up. All zeros if it is not known.
struct ProcessCpuTime {
    uint64_t nanoseconds;
    uint64_t unmarked_nanoseconds;  // the part of the threads that reached no marker
    uint32_t is_final;              // 1 if noted as the process ended; else it is from an earlier marker
};

// The process holds a shared flock on the file for as long as it can still change it. A launcher holds one
// on its plan for as long as it runs the program.
struct alignas(kAlignment) ProcessHeader {
    uint64_t magic;
    uint32_t format;
    uint32_t first_record;
    uint64_t run;
    uint64_t used;  // no record starts at or beyond this offset

    uint32_t columns;
    uint32_t groups;
    Mode mode;  // of the usual thread; never automatic
    int32_t pid;
    int32_t parent_pid;
    uint32_t began_run;  // 1 in the first process of a run that has no launcher
    uint32_t exited;     // 1 once it has called exit(), which gave exit_code
    int32_t exit_code;
    char name[16];

    uint64_t start_ticks;
    uint64_t start_nanoseconds;  // CLOCK_REALTIME at start_ticks
    ClockRate rate;              // measured at the first marker
    ClockRate final_rate;        // over the whole life, so more precise; valid once `exited`

    uint64_t null_names;       // markers called with NULL
    uint64_t past_limits;      // begins dropped at kMaxDepth, kMaxNameBytes or kMaxNodes
    uint64_t out_of_space;     // begins dropped because the file or memory could not grow
    int32_t space_error;       // the errno behind out_of_space
    uint32_t all_threads;      // 1 if its regions count every thread
    uint64_t past_call_sites;  // hooked calls not measured, for want of a stub to return through
    uint64_t skip;             // of the regions that no RuleRecord applies to
    uint64_t every;
    uint64_t series_limit;   // in bytes; 0 without --series
    uint64_t series_full;    // 1 once calls are left out of the series, at that limit or out of space
    uint64_t too_reentrant;  // begins dropped in signal handlers nested too deeply
    Unrecorded unrecorded;
    // Unless 0, the file is in two parts: so many bytes are in the live folder, and the rest is at its
    // own offsets in the recording's file of the same name. That starts with an early copy of this header.
    uint64_t spilled_at;
    ProcessCpuTime cpu_time;
};
static_assert(sizeof(ProcessHeader) == 256);

// A reader skips kinds that it does not know.
enum class Kind : uint32_t {
    unused,
    event,
    calibration,
    thread,
    name,
    node,
    histogram,
    module,
    callers,
    series,
    rank,
    sampling,
    samples,
    rule,
    team
};

// `size` is set first and `kind` last. A record only refers to earlier ones, but for
// NodeRecord::histogram and ThreadRecord::calibration, which are set once their target is complete.
struct Record {
    uint32_t size;
    Kind kind;
};

// The first record of a process that is part of a rank: see rank.hpp.
struct RankRecord : Record {
    uint64_t job;
    uint32_t number;
    uint32_t job_size;
    uint32_t presumed;
    // 1 while the file is mapped in the recording's own folder, where another host may see its pages late
    // and in any order. Cleared at exit, once they have all been sent.
    uint32_t in_flux;
    char host[72];
};

enum class Availability : uint32_t { counted, unsupported, denied, never_scheduled };

// How far the calibrated overhead can be trusted for this event.
enum class Nature : uint32_t {
    retired,   // instructions, branches, loads, stores: exact, but for the caller's own glue
    kernel,    // page faults, context switches: markers cause none
    duration,  // nanoseconds: overlaps the work
    cycles,    // overlaps the work
    other,     // misses and all that is not known better
    slots,     // and micro-operations: as cycles, but several to a cycle
};
inline constexpr Nature kLastNature = Nature::slots;

inline constexpr const char* kDefaultSet = "default";

// One for each event that was asked for, in that order; `time` has none.
struct EventRecord : Record {
    Availability availability;
    Nature nature;
    uint32_t column;  // kNoColumn unless counted
    uint32_t groups;  // a bit for each group that counts it: one for each core type
    // 1 if the CPU has a core type that does not count it. Time not running must then not be scaled.
    uint32_t misses_a_core_type;
    // 1 for a default that stands in for hardware events. `reason` then gives the cause and the fix.
    uint32_t substitute;
    char name[160];  // as the user wrote it
    char canonical[160];
    char reason[384];
    // With `misses_a_core_type`: the hardware groups, of any event, on the core types that count this one.
    // One of them runs whenever the thread is on such a core, so their running times add up to that time.
    uint32_t groups_of_its_core_types;
    char set[16];     // the set that brought it in, or kDefaultSet; empty if it was asked for by name
    char cores[128];  // the ids of the core types that count it, separated by spaces; empty unless it is
                      // theirs
};

struct ColumnCalibration {
    uint64_t overhead;  // what an empty region reads
    uint64_t pair;      // what a begin and an end add to the region around them
    uint64_t spread;    // between the quartiles of the readings of `overhead`
};

struct CalibrationDetails {
    uint64_t unknown_columns;  // a bit for each whose costs could not be measured, and are given as 0
    uint64_t origins;
};

// One column's costs for the regions of one Origin. All zeros if the run has no such regions.
struct OriginCalibration {
    uint64_t overhead;
    uint64_t spread;
    uint64_t pair;
    uint64_t pair_spread;
    uint64_t skipped_pair;  // of a call that --skip or --every leaves out
};

// Followed by a marker's ColumnCalibration for each column, by CalibrationDetails, and by
// OriginCalibration[origins][columns]. On a hybrid CPU each figure is the largest of the core types'.
struct CalibrationRecord : Record {
    Mode mode;
    uint32_t has_counters;  // 0: only the time column means anything
};

// Why a thread is not measured as the usual one is, from its start or from some moment on.
enum class ThreadProblem : uint32_t {
    none,
    no_descriptors,      // times only
    open_failed,         // times only; see problem_error
    map_failed,          // read() in place of rdpmc; see problem_error
    counters_shared,     // read() in place of rdpmc: someone else needed the hardware
    descriptors_closed,  // by the program; the calls then open were missed
    interrupted_marker,  // these are the regions of signal handlers that interrupted a marker
    too_disturbed,       // read() in place of mapped pages: interrupted too often to calibrate those
};

struct GroupTotal {
    uint64_t enabled;
    uint64_t running;
};

// The first two are of one moment: the thread's end, or until then a recent context switch.
struct ThreadTimes {
    uint64_t cpu_nanoseconds;  // on a CPU so far, markers included and our set-up left out; 0 if not known
    uint64_t marker_ticks;     // in markers and hooks so far, slow ones included
    uint64_t sees_off_cpu;     // 1 if its nodes' NodeDetails tell of time off the CPU
};

// Followed by the thread's whole count, less its markers' cost, as a uint64_t for each column, by a
// GroupTotal for each group, and by ThreadTimes. Records with the same `serial` are parts of one thread.
struct ThreadRecord : Record {
    uint64_t serial;
    uint64_t calibration;
    int32_t tid;
    ThreadProblem problem;
    int32_t problem_error;
    uint32_t totalled_columns;  // 0 until the thread ends; 1 if only its time is known
    uint32_t from_start;        // 1 if the totals run from the process's start, 0 from the first marker
    uint32_t alive_at_exit;     // 1 if it was when its process called exit(): see abandoned_calls
    char name[16];
};

// With --all-threads, once the process has called exit(). Its threads then have only their time. Followed by
// the totals of all threads together, as a ThreadRecord is; that of the time column means nothing.
struct TeamRecord : Record {
    uint64_t from_start;  // as in ThreadRecord
};

// See origins.hpp.
enum class Origin : uint8_t { marker, function, lap, loop };

// What may be set for some regions only, as PATTERN=VALUE.
enum class Option : uint32_t { ops, skip, every, split };
inline constexpr std::array kOptions{Option::ops, Option::skip, Option::every, Option::split};

// One for each PATTERN=VALUE. They are numbered from 1. Followed by `length` bytes, as the user wrote it.
struct RuleRecord : Record {
    Option option;
    uint32_t length;
    uint64_t count;  // of --skip or --every
};

// For each option, the rule that applies to a region; or 0.
struct RuleNumbers {
    uint8_t by_option[kOptions.size()];

    uint8_t& operator[](Option option) { return by_option[static_cast<size_t>(option)]; }
    uint8_t operator[](Option option) const { return by_option[static_cast<size_t>(option)]; }
};

// Which calls of a path, on each thread, are measured.
struct Thinning {
    uint64_t skip;
    uint64_t every;

    auto operator<=>(const Thinning&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// Followed by `length` bytes, a NUL, and RuleNumbers.
struct NameRecord : Record {
    uint32_t length;
    Origin origin;
};

// A file that is loaded in the process. Followed by `path_length` bytes.
struct ModuleRecord : Record {
    uint32_t path_length;
    uint32_t build_id_length;  // 0 if it has none
    uint8_t build_id[64];
};

struct CodeAddress {
    uint64_t module;  // none for code that lies in no file
    uint64_t offset;  // of a return address, as the file's symbols give addresses
};

// Followed by `count` CodeAddresses, innermost first. A marker's own place comes before its callers.
struct CallersRecord : Record {
    uint32_t count;
    uint32_t wanted;  // --callers
};

// Every total is kept twice. A call writes the idle bank and then increments NodeRecord::calls, whose
// lowest bit selects the valid one. A live reader copies that bank and checks that `calls` stayed.
struct ColumnTotals {
    uint64_t raw[2];
    int64_t cost[2];  // of this region's markers and of all inside it
    int64_t min[2];   // of raw - cost for one call, so possibly negative; INT64_MAX before the first
    int64_t max[2];   // INT64_MIN before the first
};

// rdpmc gives no times, so they cover only `timed_calls`. The others had the hardware throughout.
struct GroupTotals {
    uint64_t enabled[2];
    uint64_t running[2];
    uint64_t timed_calls[2];
};

// A node with no histogram keeps this many calls themselves, and gets one before it would need more.
inline constexpr uint32_t kEarlyValues = 8;

// Only the slow path writes these, just before it counts the call, so they have no banks.
struct NodeDetails {
    uint64_t off_cpu_calls;          // in which the thread was switched out
    uint64_t off_cpu_nanoseconds;    // that part of the corrected time
    uint64_t off_cpu_unknown_calls;  // of which that could not be told
    // Calls, of this region or inside it, whose markers' cost was not known and is still in these columns.
    uint64_t uncorrected_calls;
    uint64_t uncorrected_columns;
    // Set at exit, for a thread that is alive then: hooked calls of this name that it had left without a
    // return. Its other unfinished calls were still in progress.
    uint64_t abandoned_calls = 0;
    uint64_t overlapped_calls = 0;  // with --all-threads: during which another thread ran a marker
};

// One path on one thread. Followed by a ColumnTotals for each column, a GroupTotals for each group, and,
// if the record is large enough, int64_t values[kEarlyValues][columns] and NodeDetails.
struct NodeRecord : Record {
    uint64_t begun;  // begun - calls are unfinished
    uint64_t calls;
    uint64_t ops[2];
    uint64_t thread;
    uint64_t parent;
    uint64_t name;
    uint64_t callers;        // with --callers: nodes of one path differ in this
    uint64_t skipped_calls;  // left out by --skip or --every: in none of the other figures
    uint64_t histogram;      // once set, it holds the early values too
    uint64_t early_values;   // a value of INT64_MIN was not counted
    uint64_t missed_calls;   // not inner, and had no counters: they added to the time column alone
    uint64_t inner_calls;    // recursive: their counts lie within an outer call's
    uint64_t stray_ends;     // ends of this name with nothing open; kept in a top-level node
    uint64_t crossed;        // calls that ended after the region that they began in; hooked: on a fiber
    uint64_t outlived;       // calls that ended with a region inside them still open
};

// Followed by uint32_t buckets[columns][kBuckets]: see histogram.hpp. A bucket wraps at 2^32.
struct HistogramRecord : Record {};

// With --series, one finished call. Followed by an int64_t for each column: raw - cost, so possibly negative.
struct SeriesEntry {
    // Set last, and never 0: the node's offset / kAlignment, above a bit for each column that was counted
    // throughout. A recursive call has none.
    uint64_t node_and_counted;
    uint64_t start_ticks;
    uint64_t ops;
};

// Followed by as many entries as fit, of one thread in the order in which they ended, up to the first unset.
struct SeriesRecord : Record {};

// With --hot, in a process that drains samples itself. Those that a launcher drains are in its hot file.
struct SamplingRecord : Record {
    uint64_t cost_nanoseconds;  // that each sample added; 0 if not known
    char event[160];
    uint64_t period;  // the events, or the nanoseconds, that a sample stands for
};

// So many samples fell on one instruction. It may refer to later records.
struct SampleCount {
    // In place of a module.
    static constexpr uint64_t kOurs = 1;
    static constexpr uint64_t kKernel = 2;
    static constexpr uint64_t kLost = 3;

    uint64_t node;     // the innermost region; none outside every region
    uint64_t module;   // none for code that lies in no file
    uint64_t address;  // as the file's symbols give addresses
    uint64_t count;    // set last
};

// Followed by as many SampleCounts as fit.
struct SamplesRecord : Record {};

// What follows a record.
template <class Tail, class Head>
Tail* tail_of(Head* head, size_t skip_bytes = 0) {
    return reinterpret_cast<Tail*>(reinterpret_cast<uintptr_t>(head + 1) + skip_bytes);
}

}  // namespace perfregion::layout
