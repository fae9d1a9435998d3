// A run and its directory. DIR holds a manifest and a file for each process that reached a marker.
#pragma once
#include <cstdint>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

// The manifest is text. After the signature come `key=value` lines, where a value spells a backslash
// and a newline as \\ and \n. Later lines are appended; unknown keys are skipped.
//   format, run (hex), arg (repeated), cpu, kernel, host
//   live                     where process files are kept until they are moved into DIR
//   exit_code | exit_signal  how the program ended
//   warning (repeated)       a kind, a space and a message
//   metric (repeated)        a definition given to `run`
//   repeats, pass (repeated), finished, stop   the runs of --repeat and --passes: see cli/repeat
inline constexpr const char* kManifestName = "manifest";
inline constexpr const char* kManifestSignature = "perfregion recording";

inline constexpr const char* kOldSuffix = ".old";
// Ends the name of a file that is still being made. Whoever finds one left behind may remove it.
inline constexpr const char* kUnfinishedSuffix = ".perfregion-tmp";

struct Run {
    uint64_t id = 0;
    Path directory;  // absolute
    Path live;       // absolute; empty where processes write to `directory` itself
};

// Ids grow with the time at which their runs began.
uint64_t fresh_run_id();

// A run with a fresh id that records into `output`, taken relative to the working directory.
Problem begin_run(std::string_view output, Run& run);

// The value of PERFREGION_RUN.
using RunToken = Text<2 * 4096 + 64>;
RunToken token_of(const Run& run);
bool parse_token(std::string_view token, Run& run);

// Makes `run.directory` this run's, and writes the manifest, unless it is this run's already. An earlier
// recording moves to DIR.old; no other file is ever touched. Safe among processes that race, and in a
// signal handler: it makes only system calls. `command` is the arguments, each ended by NUL.
Problem claim_directory(const Run& run, std::string_view command);

// For a run that never started: removes its files, and brings back the recording of run `displaced`.
void withdraw_claim(const Run& run, uint64_t displaced);

// The id of the run whose recording this is, or 0.
uint64_t run_recorded_in(const char* directory);

// Adds a line to the manifest. Returns 0 or an errno: ESTALE if the directory is another run's by now.
int append_to_manifest(const Run& run, std::string_view key, std::string_view value);

// The text of an errno, whatever the locale; safe in a signal handler.
const char* error_text(int error);

}  // namespace perfregion
