#include "cli/run/program.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include <cstdlib>

#include "cli/run/elf_traits.hpp"
#include "cli/run/launch.hpp"
#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

constexpr int kMostInterpreters = 4;  // as in the kernel

// 0, or the errno that execve would give.
int why_not_executable(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return errno;
    if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return faccessat(AT_FDCWD, path.c_str(), X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

struct Found {
    std::string path;
    int error = ENOENT;
};

Found search_path(const std::string& name) {
    if (name.empty() || name.find('/') != std::string::npos) return {name, why_not_executable(name)};
    const char* variable = std::getenv("PATH");
    const std::string folders = std::string(variable != nullptr ? variable : "/bin:/usr/bin") + ':';
    Found found;
    for (std::string_view rest = folders; !rest.empty() && found.error != 0;) {
        const std::string_view folder = take_field(rest, ':');
        const std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
        const int error = why_not_executable(path);
        if (error == 0 || (error == EACCES && access(path.c_str(), F_OK) == 0)) found = {path, error};
    }
    return found;
}

// Then the loader ignores LD_PRELOAD.
bool gains_privileges(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return false;
    const bool user = (status.st_mode & S_ISUID) != 0 && status.st_uid != getuid();
    const bool group =
        (status.st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP) && status.st_gid != getgid();
    const bool capabilities = getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
    if (!user && !group && !capabilities) return false;
    struct statvfs mount {};
    if (statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0) return false;
    return capabilities || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
}

void require_executable(const std::string& path, std::string_view role, const Program& program) {
    const int error = why_not_executable(path);
    if (error == 0) return;
    throw LaunchError(
        error == ENOENT ? kNotFound : kCannotRun,
        fmt::format("cannot run '{}': its {} {}: {}; {}", program.path, role, in_quotes(path).view(),
                    error_text(error),
                    path.ends_with('\r') ? "remove the script's carriage returns" : "install it"));
}

// glibc's loader has had these names.
bool is_glibc_loader(std::string_view path) {
    const std::string_view name = file_name_of(path);
    return name.starts_with("ld-linux") || name.starts_with("ld-2.") || name.starts_with("ld-lsb") ||
           name.starts_with("ld.so");
}

void inspect_binary(const std::string& path, const sys::File& file, Program& program) {
    const std::string subject = path == program.path
                                    ? fmt::format("'{}'", path)
                                    : fmt::format("'{}', the interpreter of '{}',", path, program.path);
    const ElfTraits elf = read_elf_traits(file.fd()).value_or(ElfTraits{});
    if (elf.is_native && !elf.loader.empty()) require_executable(elf.loader, "loader", program);
    const bool is_plain_go = elf.is_go && !elf.imports_markers;
    const bool is_musl = elf.loader.find("ld-musl") != std::string::npos;
    // A bundled copy of glibc's loader may have any name.
    const bool has_other_libc = !elf.loader.empty() && !is_glibc_loader(elf.loader) && !elf.needs_glibc;
    program.binary = path;
    // In a musl program the library does nothing, and stays for the children.
    program.tolerates_preload =
        elf.is_static || !(elf.is_32_bit || is_plain_go || (has_other_libc && !is_musl));
    program.needs_shared_asan = elf.needs_shared_asan;
    if (gains_privileges(path)) {
        program.obstacle = {
            subject + " is setuid or setgid or has file capabilities, so the loader ignores LD_PRELOAD",
            "profile a plain copy, or run as its owner", true};
    } else if (elf.is_32_bit) {
        program.obstacle = {subject + " is a 32-bit program, and the library is 64-bit",
                            "build it for 64 bits"};
    } else if (is_plain_go) {
        program.obstacle = {subject + " is a Go program, whose functions cannot be hooked",
                            "call the markers through cgo, and link dynamically"};
    } else if (is_musl || has_other_libc) {
        program.obstacle = {fmt::format("{} is linked against {}, and the library needs glibc", subject,
                                        is_musl ? "musl" : fmt::format("the C library of '{}'", elf.loader)),
                            "build it against glibc"};
    } else if (elf.is_static) {
        program.obstacle = {subject + " is statically linked, so it cannot load the library",
                            "link it without -static"};
    }
}

std::string take_word(std::string_view& line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(word.size());
    return std::string(word);
}

// Follows #! lines to the binary that will really run.
void inspect(const std::string& path, Program& program, int depth) {
    const sys::File file(path.c_str(), O_RDONLY);
    char buffer[256];
    const std::string_view start = read_start(file, buffer);
    std::string_view line = start.substr(0, start.find('\n'));
    if (depth == 0)
        program.is_text = line.find('\0') == std::string_view::npos && !line.starts_with("\177ELF");
    if (!line.starts_with("#!")) return inspect_binary(path, file, program);

    line.remove_prefix(2);
    std::string interpreter = take_word(line);
    if (interpreter.empty() || depth == kMostInterpreters) return;
    require_executable(interpreter, "interpreter", program);
    if (interpreter.ends_with("/env")) {
        if (const Found found = search_path(take_word(line)); found.error == 0) interpreter = found.path;
    }
    inspect(interpreter, program, depth + 1);
}

}  // namespace

void fail_to_run(const std::string& what, int error) {
    std::string fix;
    if (error == ENOENT) fix = "; check the name and PATH";
    if (error == ENOENT && what.find('/') == std::string::npos && why_not_executable(what) == 0) {
        fix = fmt::format("; for the one in this folder, write ./{}", what);
    }
    if (error == EACCES) fix = "; it needs execute permission (chmod +x), on a file system without noexec";
    if (error == ENOEXEC) fix = "; build it for this machine";
    throw LaunchError(error == ENOENT ? kNotFound : kCannotRun,
                      fmt::format("cannot run '{}': {}{}", what, error_text(error), fix));
}

Program find_program(const std::string& name) {
    const Found found = search_path(name);
    if (found.error != 0) fail_to_run(name, found.error);
    Program program;
    program.path = found.path;
    inspect(program.path, program, 0);
    return program;
}

std::optional<Program> try_find_program(const std::string& name) {
    try {
        return find_program(name);
    } catch (const LaunchError&) {
        return std::nullopt;
    }
}

}  // namespace perfregion
