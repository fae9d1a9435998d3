// A run and its directory. DIR holds a manifest and a file for each process that reached a marker.
#pragma once
#include <climits>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/sys.hpp"
#include "common/base/system_names.hpp"
#include "common/base/text.hpp"
#include "common/recording/layout.hpp"
#include "common/recording/rank.hpp"

namespace perfregion {

// The manifest is text. After the signature come `key=value` lines, where a value spells a backslash
// and a newline as \\ and \n. Later lines are appended; unknown keys are skipped.
//   format, run (hex), arg (repeated), cpu, kernel, host
//   live                     where process files are kept until they are moved into DIR
//   exit_code | exit_signal  how the program ended
//   warning (repeated)       a kind, a space and a message
//   metric (repeated)        a definition given to `run`
//   cache, simulator         under --mode simulate: the caches' geometry, and the revision of the model
//   repeats, pass (repeated), finished, stop   the runs of --repeat and --passes: see cli/run/repeat
//   job (hex), ranks         a job whose ranks each record in a folder inside, and its size: see job.hpp
//   rank, pid                in such a folder: which rank it is, and the process that its launcher started
inline constexpr const char* kManifestName = "manifest";
inline constexpr const char* kManifestSignature = "perfregion recording";

inline constexpr const char* kOldSuffix = ".old";
// Ends the name of a file that is still being made. Whoever finds one left behind may remove it.
inline constexpr const char* kUnfinishedSuffix = ".perfregion-tmp";

// Leaves room for a file's name, or for .old.
inline constexpr size_t kLongestDirectory = PATH_MAX - NAME_MAX - 2;

struct Run {
    uint64_t id = 0;
    Path directory;            // absolute
    Path live;                 // absolute; empty where processes write to `directory` itself
    std::optional<Rank> rank;  // if the run is one rank's part of a job
    // Hashes of the host's name and of the root directory where the run began. 0 if unknown.
    uint64_t host = 0;
    uint64_t root = 0;
};

uint64_t host_identity();
// Of the folder at "/".
uint64_t root_identity();

// The process file without regions that a launcher writes.
inline Text<48> plan_file_name(uint64_t run) { return Text<48>("plan-", Hex{run}, layout::kProcessSuffix); }

// Ids grow with the time at which their runs began.
uint64_t fresh_run_id();

// A run with a fresh id that records into `output`, taken relative to the working directory.
Problem begin_run(std::string_view output, Run& run);

// The value of PERFREGION_RUN.
using RunToken = Text<2 * 4096 + 192>;
RunToken token_of(const Run& run);
bool parse_token(std::string_view token, Run& run);

// Makes `run.directory` this run's, and writes the manifest, unless it is this run's already. An earlier
// recording moves to DIR.old; no other file is ever touched. Safe among processes that race, and in a
// signal handler: it makes only system calls. `command` is the arguments, each ended by NUL.
Problem claim_directory(const Run& run, std::string_view command);

// The same, for the job that `run.rank` is part of. The caller keeps the other ranks away meanwhile.
Problem claim_directory_for_job(const Run& run, std::string_view command);

// With its parents, unless it exists.
Problem make_directory(const Run& run);

// "cannot ACTION PATH", with the cause and the fix.
Problem cannot(std::string_view action, std::string_view path, int error);

// For a run that never started: removes its files, and brings back the recording of run `displaced`.
void withdraw_claim(const Run& run, uint64_t displaced);

// The id of the run whose recording this is, or 0.
uint64_t run_recorded_in(const char* directory);

// Adds a line to the manifest. Returns 0 or an errno: ESTALE if the directory is another run's by now.
int append_to_manifest(const Run& run, std::string_view key, std::string_view value);
int append_to_manifest(const sys::File& folder, uint64_t run, std::string_view key, std::string_view value);

// A process that may not write to the manifest leaves each line in the live folder, as a file of `key=value`
// whose name sorts by time.
inline constexpr std::string_view kNoteSuffix = ".note";

}  // namespace perfregion
