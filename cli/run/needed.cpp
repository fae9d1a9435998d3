#include "cli/run/needed.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "cli/run/elf_traits.hpp"
#include "common/base/strings.hpp"
#include "common/base/sys.hpp"

namespace perfregion {
namespace {

std::optional<ElfTraits> traits_of(const char* path) {
    const sys::File file(path, O_RDONLY | O_NONBLOCK);
    return file ? read_elf_traits(file.fd()) : std::nullopt;
}

// Both of its streams. Our own loader is asked, since the one that the file names could be any program.
std::string ask_loader(std::string program) {
    std::string loader = traits_of("/proc/self/exe").value_or(ElfTraits{}).loader;
    std::string option = "--list";
    const std::array<char*, 4> arguments{loader.data(), option.data(), program.data(), nullptr};
    // Nothing else: LD_AUDIT would run code, and LD_PRELOAD is not the program's need.
    const char* search = std::getenv("LD_LIBRARY_PATH");
    std::string variable = std::string("LD_LIBRARY_PATH=") + (search != nullptr ? search : "");
    const std::array<char*, 2> environment{variable.data(), nullptr};

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return "cannot make a pipe";
    const sys::File reading(ends[0]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, loader.c_str(), &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) return "cannot start the loader";

    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0;
         (size = TEMP_FAILURE_RETRY(read(reading.fd(), buffer.data(), buffer.size()))) > 0;) {
        text.append(buffer.data(), size);
    }
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return text;
}

}  // namespace

NeededLibraries needed_libraries(const std::string& program) {
    const auto traits = traits_of(program.c_str());
    if (!traits || traits->is_static || !traits->is_native || traits->is_32_bit) return {};

    // $ORIGIN is the folder of the file itself, not of a link to it.
    const std::string listing = ask_loader(std::filesystem::canonical(program));
    NeededLibraries needed;
    for (std::string_view rest = listing; !rest.empty();) {
        const std::string_view line = take_field(rest, '\n');
        if (!line.starts_with('\t')) {
            needed.problem = line;
        } else if (const size_t arrow = line.find(" => "); arrow != std::string_view::npos) {
            needed.paths.emplace_back(line.substr(0, line.rfind(" (0x")).substr(arrow + sizeof " => " - 1));
        } else if (line.find('/') != std::string_view::npos &&
                   line.find("/ld-linux") == std::string_view::npos) {
            needed.paths.emplace_back(trimmed(line.substr(0, line.rfind(" (0x"))));
        }
    }
    if (!needed.paths.empty()) needed.problem.clear();
    return needed;
}

std::vector<binary::SearchedFile> files_at_start(const std::string& program, const NeededLibraries& needed) {
    std::vector<binary::SearchedFile> files{{program, program, "the program"}};
    for (const std::string& path : needed.paths) files.push_back({path, path});
    return files;
}

}  // namespace perfregion
