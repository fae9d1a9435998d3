#include "cli/run/packages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "cli/run/program.hpp"

namespace perfregion {
namespace {

struct PackageManager {
    const char* program;
    const char* install;
};

// In the order of the table's columns.
constexpr PackageManager kPackageManagers[] = {{"apt-get", "apt install"},
                                               {"dnf", "dnf install"},
                                               {"pacman", "pacman -S"},
                                               {"zypper", "zypper install"}};

std::string_view package_for(std::string_view name, size_t manager) {
    static const std::map<std::string_view, std::array<const char*, std::size(kPackageManagers)>> table = {
#include <package_names.inc>  // written from the table when configuring
    };
    return table.at(name)[manager];
}

}  // namespace

std::string install_command(std::initializer_list<std::string_view> names) {
    for (size_t manager = 0; manager < std::size(kPackageManagers); ++manager) {
        if (!try_find_program(kPackageManagers[manager].program)) continue;
        std::vector<std::string_view> packages;
        for (const std::string_view name : names) {
            const std::string_view package = package_for(name, manager);
            if (std::ranges::count(packages, package) == 0) packages.push_back(package);
        }
        return fmt::format("sudo {} {}", kPackageManagers[manager].install, fmt::join(packages, " "));
    }
    return fmt::format("install {}", fmt::join(names.begin(), names.end(), " and "));
}

}  // namespace perfregion
