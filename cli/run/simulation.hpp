// --mode simulate: the program runs under Valgrind, with our tool.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "cli/run/environment.hpp"
#include "cli/run/geometry.hpp"
#include "cli/run/program.hpp"
#include "common/recording/run.hpp"
#include "common/settings/settings.hpp"
#include "events/plan.hpp"

namespace perfregion {

std::optional<Program> find_valgrind();

class Simulation {
public:
    // Throws a LaunchError that says what to install, or why this program cannot be simulated.
    Simulation(const Program& program, const Settings& settings, const CounterPlan& plan,
               const Geometry& geometry);

    const std::string& geometry() const { return geometry_; }

    // What to start in the program's place.
    const Program& valgrind() const { return valgrind_; }
    std::vector<std::string> arguments(const std::vector<std::string>& command, const Run& run) const;
    // Comes last, since it packs the variables that were set before.
    void add_to(Environment& environment) const;

    // The same file, by a path whose length tells little of where it is.
    static std::string padded_path(const std::string& path);

    static std::optional<LaunchWarning> explain(int wait_status);

private:
    std::string geometry_;
    Program valgrind_;
    std::string tool_folder_;
    std::vector<std::string> options_;
    std::vector<std::string> hot_options_;  // empty without --hot
};

}  // namespace perfregion
