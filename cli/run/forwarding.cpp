#include "cli/run/forwarding.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

// mpirun refuses -x beside this parameter, wherever that was set.
constexpr std::string_view kListParameter = "mca_base_env_list";
constexpr const char* kListVariable = "OMPI_MCA_mca_base_env_list";
constexpr const char* kDelimiterVariable = "OMPI_MCA_mca_base_env_list_delimiter";

// Up to version 4 it is a link to orterun.
bool is_open_mpi(const fs::path& binary) {
    std::error_code error;
    return binary.filename() == "orterun" ||
           (binary.filename() == "mpirun" && fs::exists(binary.parent_path() / "ompi_info", error));
}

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

}  // namespace

std::vector<std::string> with_forwarding(const Program& program, const std::vector<std::string>& command,
                                         Environment& environment) {
    std::error_code error;
    const fs::path binary = fs::canonical(program.path, error);
    if (!is_open_mpi(binary) || command.size() == 1) return command;
    const std::vector<std::string> names = names_to_forward(environment);

    if (const char* users = std::getenv(kListVariable)) {
        const std::string_view delimiter = environment_value(kDelimiterVariable);
        std::string list;
        for (const std::string& name : names) (list += name) += delimiter.empty() ? ";" : delimiter;
        environment.set(kListVariable, list + users);
        return command;
    }
    if (may_have_a_list(binary, command, environment)) return command;

    // For each program of the job, and before the user's own, which therefore win.
    std::vector<std::string> arguments;
    for (const std::string& argument : command) {
        arguments.push_back(argument);
        if (arguments.size() != 1 && (argument != ":" || &argument == &command.back())) continue;
        for (const std::string& name : names) arguments.insert(arguments.end(), {"-x", name});
    }
    return arguments;
}

}  // namespace perfregion
