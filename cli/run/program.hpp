// Finds the program as a shell would, and sees whether the library can be loaded into it.
#pragma once
#include <optional>
#include <string>
#include <vector>

namespace perfregion {

struct LaunchWarning {
    std::string kind;
    std::string message;
};

// Why the library cannot measure a program.
struct Obstacle {
    std::string cause;
    std::string fix;
    bool stops_counters = false;  // the kernel detaches them from a process that gains privileges
};

struct Program {
    std::string path;
    std::string binary;    // what really runs: for a script, its interpreter
    bool is_text = false;  // so /bin/sh runs it if the kernel will not
    bool needs_shared_asan = false;
    std::optional<Obstacle> obstacle;
    // Where LD_PRELOAD is merely ignored it stays, for the program's children.
    bool tolerates_preload = true;
};

// Throws a LaunchError for what can be seen not to start.
Program find_program(const std::string& name);
std::optional<Program> try_find_program(const std::string& name);

// Throws the LaunchError for an errno of execve.
[[noreturn]] void fail_to_run(const std::string& what, int error);

}  // namespace perfregion
