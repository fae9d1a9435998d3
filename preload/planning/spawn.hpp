// Runs a program that this one does not see: no SIGCHLD, no child for wait(), and no descriptor.
//
// exec would make a child visible. So a first child, which has no exit signal and never execs, starts the
// program, waits for it, and copies its output into shared memory. It has a descriptor table of its own.
#pragma once
#include <cstddef>
#include <string_view>

namespace perfregion {

inline constexpr const char* kPrivateFilePath = "/proc/self/fd/3";

struct Command {
    const char* path;
    const char* const* environment;
    std::string_view input;
    const char* private_file;  // if set, the program finds it at kPrivateFilePath
};

// The caller unmaps it.
struct Output {
    void* memory = nullptr;
    size_t mapped = 0;
    size_t size = 0;
};

enum class SpawnFailure { died, none, no_process, no_exec, too_large };

// Signals are held only for the instant of starting the child.
SpawnFailure run_unseen(const Command& command, Output& output);

}  // namespace perfregion
