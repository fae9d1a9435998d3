#include "cli/run/forwarding.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

// mpirun refuses -x beside this parameter, wherever that was set.
constexpr std::string_view kListParameter = "mca_base_env_list";
constexpr const char* kListVariable = "OMPI_MCA_mca_base_env_list";
constexpr const char* kDelimiterVariable = "OMPI_MCA_mca_base_env_list_delimiter";

// Up to version 4, mpirun is a link to orterun. Each of its programs may have a suffix, but Debian gives one
// only to those whose names MPICH has too.
bool is_open_mpi(const fs::path& binary) {
    constexpr std::string_view kName = "mpirun";
    const std::string name = binary.filename();
    if (name.starts_with("orterun")) return true;
    if (!name.starts_with(kName)) return false;
    const std::string suffix = name.substr(kName.size());
    std::error_code error;
    return suffix == ".openmpi" || fs::exists(binary.parent_path() / ("ompi_info" + suffix), error);
}

// Of PRRTE, which Open MPI 5 is built on. It is a link to the server, so the name that was given counts.
// prun is left alone: in version 3.0 it loses the last of several -x.
bool is_prterun(const fs::path& path) { return path.filename().string().starts_with("prterun"); }

std::vector<std::string> names_to_forward(const Environment& environment) {
    std::vector<std::string> names;
    for (const std::string& entry : environment.entries()) {
        const std::string name = entry.substr(0, entry.find('='));
        if (name.starts_with("PERFREGION_") || name == variable::kPapiEvents || environment.has_changed(name))
            names.push_back(name);
    }
    return names;
}

bool sets_the_list(const fs::path& parameters) {
    std::ifstream file(parameters);
    for (std::string line; std::getline(file >> std::ws, line);) {
        if (line.starts_with(kListParameter)) return true;
    }
    return false;
}

// Parameters may also come from files that the command or the environment names, and those are not read.
bool may_have_a_list(const fs::path& binary, const std::vector<std::string>& command,
                     const Environment& environment) {
    const auto mentions_one = [](const std::string& text) {
        return text.find(kListParameter) != std::string::npos ||
               text.find("param_file") != std::string::npos || text.find("envar_file") != std::string::npos ||
               text == "-tune" || text == "--tune" || text == "-am" || text == "--am";
    };
    const auto is_parameter = [&](const std::string& entry) {
        return entry.starts_with("OMPI_MCA_") && mentions_one(entry);
    };
    return std::ranges::any_of(command, mentions_one) ||
           std::ranges::any_of(environment.entries(), is_parameter) ||
           sets_the_list(fs::path(environment_value("HOME")) / ".openmpi/mca-params.conf") ||
           sets_the_list(binary.parent_path().parent_path() / "etc/openmpi-mca-params.conf") ||
           sets_the_list("/etc/openmpi/openmpi-mca-params.conf");
}

bool gives_a_value(std::span<const std::string> arguments, const std::string& name) {
    const auto sets_it = [&](const std::string& option, const std::string& value) {
        return (option == "-x" || option == "--x") && value.starts_with(name + "=");
    };
    return std::adjacent_find(arguments.begin(), arguments.end(), sets_it) != arguments.end();
}

// For each program of the job. A name that the user gives a value is left out: version 5 takes the first.
std::vector<std::string> with_x_options(const std::vector<std::string>& command,
                                        const std::vector<std::string>& names) {
    std::vector<std::string> arguments;
    for (auto before = command.begin(); before != command.end();) {
        const auto end = std::find(before + 1, command.end(), ":");
        const std::span<const std::string> own(before + 1, end);
        arguments.push_back(*before);
        for (const std::string& name : names) {
            if (!own.empty() && !gives_a_value(own, name)) arguments.insert(arguments.end(), {"-x", name});
        }
        arguments.insert(arguments.end(), own.begin(), own.end());
        before = end;
    }
    return arguments;
}

}  // namespace

std::vector<std::string> with_forwarding(const Program& program, const std::vector<std::string>& command,
                                         Environment& environment) {
    std::error_code error;
    const fs::path binary = fs::canonical(program.path, error);
    if (command.size() == 1) return command;
    if (is_prterun(program.path)) return with_x_options(command, names_to_forward(environment));
    if (!is_open_mpi(binary)) return command;
    const std::vector<std::string> names = names_to_forward(environment);

    if (const char* users = std::getenv(kListVariable)) {
        const std::string_view delimiter = environment_value(kDelimiterVariable);
        std::string list;
        for (const std::string& name : names) (list += name) += delimiter.empty() ? ";" : delimiter;
        environment.set(kListVariable, list + users);
        return command;
    }
    if (may_have_a_list(binary, command, environment)) return command;

    return with_x_options(command, names);
}

}  // namespace perfregion
