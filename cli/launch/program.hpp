// Finds the program as a shell would, and sees whether the library can be loaded into it.
#pragma once
#include <string>
#include <vector>

namespace perfregion {

struct LaunchWarning {
    std::string kind;
    std::string message;
};

struct Program {
    std::string path;
    bool is_text = false;  // so /bin/sh runs it if the kernel will not
    bool is_32_bit = false;
    bool needs_shared_asan = false;
    std::vector<LaunchWarning> warnings;
};

// Throws a LaunchError for what can be seen not to start.
Program find_program(const std::string& name);

// Throws the LaunchError for an errno of execve.
[[noreturn]] void fail_to_run(const std::string& what, int error);

}  // namespace perfregion
