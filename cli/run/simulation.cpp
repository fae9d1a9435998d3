#include "cli/run/simulation.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <bit>
#include <csignal>
#include <span>

#include "cli/run/elf_traits.hpp"
#include "cli/run/launch.hpp"
#include "cli/run/library.hpp"
#include "cli/run/packages.hpp"
#include "common/base/installation.hpp"
#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"
#include "events/simulated.hpp"

namespace perfregion {
namespace {

uint32_t wanted_counters(const CounterPlan& plan) {
    uint32_t bits = 0;
    for (const GroupPlan& group : std::span(plan.groups, plan.group_count)) {
        for (const CounterSpec& counter : std::span(group.counters, group.size)) bits |= 1U << counter.config;
    }
    return bits;
}

// Those that are counted, or only the one that is named.
std::vector<std::string> hot_event_options(const CounterPlan& plan, std::string_view only) {
    std::vector<std::string> options;
    for (const layout::EventRecord& event : std::span(plan.events, plan.event_count)) {
        const std::optional<uint32_t> counter = simulator::counter_for(event.canonical);
        if (counter && event.column != layout::kNoColumn &&
            (only.empty() || equal_ignoring_case(only, event.name)))
            options.push_back(fmt::format("--hot-event={},{}", *counter, event.name));
    }
    if (!options.empty()) return options;
    if (only.empty())
        throw LaunchError(
            kLauncherFailed,
            "--hot has nothing to show, since none of the events is simulated; add -e instructions");
    throw LaunchError(kLauncherFailed, fmt::format("--hot-event {} is not among this run's simulated events; "
                                                   "name one that is, or give --hot for them all",
                                                   only));
}

// --hot needs no library, but Valgrind runs neither a privileged program nor one that our tool is not built
// for.
void refuse_obstacle(const Program& program, bool is_hot) {
    if (!program.obstacle) return;
    const sys::File binary(program.binary.c_str(), O_RDONLY);
    const bool is_32_bit = read_elf_traits(binary.fd()).value_or(ElfTraits{}).is_32_bit;
    const bool runs = !program.obstacle->stops_counters && !is_32_bit;
    if (runs && is_hot) return;
    throw LaunchError(
        kLauncherFailed,
        fmt::format("mode simulate needs the library in the program, but {}; {}{}", program.obstacle->cause,
                    program.obstacle->fix, runs ? ", or add --hot for its functions and lines" : ""));
}

size_t filling_for(size_t size, size_t unit) { return (unit - size % unit) % unit; }

// See variable::kPacked.
void pack_variables(Environment& environment) {
    constexpr size_t kUnit = 4096;
    constexpr size_t kMostBytes = 31 * kUnit;  // execve refuses a variable of 32 pages
    std::string packed;
    std::vector<std::string> names;
    for (std::string_view value : environment.entries()) {
        const std::string_view name = take_field(value, '=');
        if (!name.starts_with("PERFREGION_") || !environment.has_changed(name)) continue;
        packed += fmt::format("{}={}:{}", name, value.size(), value);
        names.emplace_back(name);
    }
    if (packed.size() > kMostBytes) return;
    packed.append(filling_for(packed.size(), kUnit), '.');
    for (const std::string& name : names) environment.remove(name);
    environment.set(variable::kPacked, packed);
}

}  // namespace

std::optional<Program> find_valgrind() {
    // Debian's `valgrind` is a script that changes the program's environment.
    const std::optional<Program> unwrapped = try_find_program("valgrind.bin");
    return unwrapped ? unwrapped : try_find_program("valgrind");
}

Simulation::Simulation(const Program& program, const Settings& settings, const CounterPlan& plan,
                       const Geometry& geometry)
    : geometry_(to_string(geometry)) {
    const std::filesystem::path folder = installed_libraries() / kSimulatorFolder;
    if (!std::filesystem::exists(folder)) {
        throw LaunchError(kLauncherFailed, fmt::format("mode simulate is not in this build, which found no "
                                                       "Valgrind: {}, then build perfregion again",
                                                       install_command({"valgrind-sdk", "pkg-config"})));
    }
    refuse_obstacle(program, settings.hot);
    if (settings.hot) hot_options_ = hot_event_options(plan, settings.hot_event);
    const std::optional<Program> valgrind = find_valgrind();
    if (!valgrind)
        throw LaunchError(kLauncherFailed, "mode simulate needs Valgrind: " + install_command({"valgrind"}));
    valgrind_ = *valgrind;
    tool_folder_ = padded_path(preloadable_path(folder));

    const auto cache = [&](const char* name, const CacheSize& size, uint64_t unit) {
        return fmt::format("--{}={},{}", name, size.bytes / unit, size.ways);
    };
    options_ = {"valgrind",
                "--tool=perfregion",
                "--command-line-only=yes",
                "--quiet",
                "--vgdb=no",
                "--trace-children=yes",
                "--trace-children-skip=*/perfregion-planner",
                "--fair-sched=try",
                "--sigill-diagnostics=no",
                "--max-threads=2048",
                fmt::format("--counters={}", wanted_counters(plan)),
                fmt::format("--line-bits={}", std::countr_zero(geometry.line)),
                cache("l1d", geometry.l1d, geometry.line),
                cache("l1i", geometry.l1i, geometry.line),
                cache("l2", geometry.l2, geometry.line),
                cache("llc", geometry.llc, geometry.line),
                cache("dtlb", geometry.dtlb, 1)};
}

std::vector<std::string> Simulation::arguments(const std::vector<std::string>& command,
                                               const Run& run) const {
    std::vector<std::string> all = options_;
    all.insert(all.end(), hot_options_.begin(), hot_options_.end());
    if (!hot_options_.empty()) all.push_back(fmt::format("--hot-folder={}", run.directory.view()));
    all.emplace_back("--");
    all.insert(all.end(), command.begin(), command.end());
    return all;
}

void Simulation::add_to(Environment& environment) const {
    environment.set(simulator::kToolFolderVariable, tool_folder_);
    pack_variables(environment);
}

std::string Simulation::padded_path(const std::string& path) {
    constexpr size_t kUnit = 256;
    return std::string(filling_for(path.size(), kUnit), '/') + path;
}

std::optional<LaunchWarning> Simulation::explain(int wait_status) {
    // A shell tells of its child's signal in its own status.
    const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - 128;
    if (signal != SIGILL) return std::nullopt;
    return LaunchWarning{
        "unknown-instruction",
        "the program met an illegal instruction. Valgrind lacks some, such as AVX-512 and SVE: "
        "build with -march=x86-64-v3 (or -march=armv8-a) in place of -march=native"};
}

}  // namespace perfregion
