#include "cli/run/wrappers.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "binary/files/elf_file.hpp"
#include "binary/names/quoted.hpp"
#include "cli/run/launch.hpp"

namespace perfregion {
namespace {

// These do nothing but start another program.
bool is_wrapper(std::string_view path) {
    constexpr std::array kWrappers{"env",    "taskset", "numactl", "nice",    "ionice",  "chrt",    "nohup",
                                   "setsid", "stdbuf",  "timeout", "time",    "setarch", "prlimit", "setpriv",
                                   "sudo",   "su",      "runuser", "unshare", "chroot",  "bwrap"};
    return std::ranges::find(kWrappers, file_name_of(path)) != kWrappers.end();
}

bool is_the_systems(std::string_view path) {
    return path.starts_with("/bin/") || path.starts_with("/sbin/") ||
           (path.starts_with("/usr/") && !path.starts_with("/usr/local/"));
}

// libc names a loader too, so that it can print its version.
bool is_program_file(const std::string& path) try {
    const binary::ElfFile file(path, path);
    const bool is_executable =
        file.header().e_type == ET_EXEC || (file.dynamic().value(DT_FLAGS_1) & DF_1_PIE) != 0;
    return is_executable || (!file.interpreter().empty() && file.dynamic().soname().empty());
} catch (const binary::Unreadable&) {
    return false;
}

std::optional<Program> program_called(std::string_view word) try {
    Program program = find_program(std::string(word));
    if (!is_program_file(program.binary)) return std::nullopt;
    return program;
} catch (const LaunchError&) {
    return std::nullopt;
}

}  // namespace

// A build tool or a script starts the user's program after its own helpers, and before only the system's.
ProgramsSeen programs_among(std::span<const std::string> files) {
    ProgramsSeen seen;
    for (const std::string& path : files) {
        if (!is_program_file(path)) continue;
        ++seen.count;
        seen.last_wrapper = is_wrapper(path) ? path : "";
        if (!is_wrapper(path) && (seen.meant.empty() || is_the_systems(seen.meant) || !is_the_systems(path)))
            seen.meant = path;
    }
    return seen;
}

std::vector<Program> programs_not_among(std::span<const std::string> command,
                                        std::span<const std::string> files) {
    constexpr size_t kMostWords = 256;
    std::vector<Program> programs;
    size_t words = 0;
    const auto consider = [&](std::string_view word) {
        const auto program = ++words <= kMostWords && !word.empty() ? program_called(word) : std::nullopt;
        if (!program || is_wrapper(program->binary)) return;
        std::error_code ignored;
        const auto is_it = [&](const std::string& path) {
            return std::filesystem::equivalent(path, program->binary, ignored);
        };
        if (std::ranges::none_of(files, is_it)) programs.push_back(*program);
    };
    for (const std::string& argument : command.subspan(std::min<size_t>(1, command.size()))) {
        consider(argument);
        // A shell's script.
        if (argument.find(' ') == std::string::npos) continue;
        for (std::string_view rest = argument; !rest.empty();) {
            std::string_view word = take_field(rest, ' ');
            consider(take_field(word, ';'));
        }
    }
    return programs;
}

}  // namespace perfregion
