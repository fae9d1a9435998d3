// How the ranks of a job come to share a recording. Each claims a folder in it, DIR/ranks-RUN/RANK,
// a recording of its own, so that no file is written from two hosts. They agree through exclusive creation
// and renaming alone, which a network file system keeps atomic; its locks, appends and times decide nothing.
#pragma once
#include "common/recording/run.hpp"

namespace perfregion {

// Adds `run.rank` to its job's recording in `run.directory`, which then becomes its folder. If that holds
// another job, or this rank of another run, a new recording begins as with claim_directory. Every process
// of one run gets the same folder. A run that is no rank's just claims the directory. It makes only system
// calls.
Problem join_job(Run& run, std::string_view command);

// For a run that a launcher began around the whole job: if that was on another host, `run` moves to the
// rank's folder.
void claim_rank_folder_if_remote(Run& run, const Rank& rank);

}  // namespace perfregion
