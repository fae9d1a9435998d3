#include "cli/run/library.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>

#include <filesystem>
#include <optional>

#include "cli/run/launch.hpp"
#include "common/base/files.hpp"
#include "common/base/installation.hpp"
#include "common/recording/live.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

fs::path installed_library() {
    fs::path library = installed_libraries() / kLibraryName;
    if (access(library.c_str(), R_OK) != 0) {
        throw LaunchError(kLauncherFailed,
                          fmt::format("cannot read the library '{}': {}; keep bin/ and lib/ side by side, as "
                                      "cmake --install leaves them",
                                      library.string(), error_text(errno)));
    }
    return library;
}

// The link outlasts the run, since a daemon may exec much later. Nobody else may be able to replace it.
std::optional<std::string> link_in(std::string_view root, const fs::path& library) {
    const std::string path = fmt::format("{}/perfregion-library-{}", root, geteuid());
    const bool made = mkdir(path.c_str(), 0700) == 0;
    const sys::File folder(path.c_str(), kOpenFolder | O_NOFOLLOW);
    const struct stat status = status_of(folder);
    if (!folder || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return std::nullopt;
    if (made) fchmod(folder.fd(), 0711);  // for children that drop privileges

    const std::string link =
        fmt::format("{}/{:x}-{}", path, fs::hash_value(library), library.filename().string());
    std::error_code error;
    fs::create_symlink(library, link, error);
    return fs::read_symlink(link, error) == library ? std::optional(link) : std::nullopt;
}

}  // namespace

fs::path installed_prefix() {
    std::error_code error;
    fs::path self = fs::read_symlink("/proc/self/exe", error);
    if (error) self = fs::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), error);
    return self.parent_path().parent_path();
}

fs::path installed_libraries() { return installed_prefix() / "lib"; }

std::string preloadable_library() { return preloadable_path(installed_library()); }

std::string preloadable_path(const fs::path& library) {
    // The loader splits at spaces and colons and expands $LIB, and has no way to escape them.
    if (library.native().find_first_of(" :$") == std::string::npos) return library;
    for (const char* root : {"/tmp", kLiveRoot}) {
        if (const auto link = link_in(root, library)) return *link;
    }
    throw LaunchError(
        kLauncherFailed,
        fmt::format("LD_PRELOAD cannot hold the path '{}', and no link to it can be made in /tmp; "
                    "move the installation to a path without spaces, colons or $",
                    library.string()));
}

}  // namespace perfregion
