// What this installation can do: whether each feature was built, and whether what it loads is here.
#include <dlfcn.h>
#include <fmt/format.h>

#include "cli/commands/doctor/finding.hpp"
#include "cli/run/library.hpp"
#include "cli/run/packages.hpp"
#include "cli/run/simulation.hpp"
#include "common/base/installation.hpp"

namespace perfregion {
namespace {

#ifdef __x86_64__
constexpr bool kIsX86 = true;
#else
constexpr bool kIsX86 = false;
#endif
#ifdef PERFREGION_HAS_ZYDIS
constexpr bool kHasZydis = true;
#else
constexpr bool kHasZydis = false;
#endif
#ifdef PERFREGION_HAS_LIBUNWIND
constexpr bool kHasLibunwind = true;
#else
constexpr bool kHasLibunwind = false;
#endif

struct Feature {
    const char* name;
    const char* options;

    Finding on() const { return {name, Health::ok, fmt::format("on: {}", options)}; }

    Finding off(std::string_view why, std::vector<std::string> fixes = {}) const {
        return {name, Health::note, fmt::format("off: {}. {}", options, why), std::move(fixes)};
    }

    Finding not_built(std::string_view without, const std::string& fix) const {
        return off(fmt::format("This build was made without {}. The release has it; or:", without),
                   {fix + "    # then build perfregion again"});
    }

    Finding lacks_file(std::string_view file) const {
        return {name, Health::problem,
                fmt::format("off: {}. '{}' is missing: keep bin/ and lib/ side by side", options,
                            (installed_libraries() / file).string())};
    }
};

bool is_installed(std::string_view file) { return std::filesystem::exists(installed_libraries() / file); }

// The command's run path leads to a release's own copy.
bool can_load(const char* library) { return dlopen(library, RTLD_LAZY | RTLD_LOCAL) != nullptr; }

Finding judge_markers() {
    constexpr Feature kMarkers{"markers", "region_begin and region_end"};
    return is_installed(kLibraryName) ? kMarkers.on() : kMarkers.lacks_file(kLibraryName);
}

Finding judge_hooks(const Feature& feature) {
    if (kIsX86 && !kHasZydis)
        return feature.not_built("Zydis 4 (PERFREGION_HOOKS is OFF)", install_command({"Zydis"}));
    return is_installed(kPlannerName) ? feature.on() : feature.lacks_file(kPlannerName);
}

Finding judge_loops() {
    constexpr Feature kLoops{"loops", "--loop"};
    return kIsX86 ? judge_hooks(kLoops) : kLoops.off("It is for x86-64 only");
}

Finding judge_callers() {
    constexpr Feature kCallers{"callers", "--callers"};
    if (!kHasLibunwind) return kCallers.not_built("libunwind", install_command({"libunwind"}));
    if (can_load(kLibunwindName)) return kCallers.on();
    return kCallers.off("libunwind cannot be loaded", {install_command({"libunwind.so"})});
}

Finding judge_native_events() {
    constexpr Feature kNative{"native events", "-e with a CPU's own names"};
    if (can_load(kLibpfmName)) return kNative.on();
    return kNative.off("libpfm4 cannot be loaded", {install_command({"libpfm.so"})});
}

Finding judge_simulator() {
    constexpr Feature kSimulator{"simulator", "--mode simulate"};
    if (!is_installed(kSimulatorFolder))
        return kSimulator.not_built("Valgrind", install_command({"valgrind-sdk", "pkg-config"}));
    if (find_valgrind()) return kSimulator.on();
    return kSimulator.off("Valgrind is not in PATH. With no root, conda-forge has it; or:",
                          {install_command({"valgrind"})});
}

}  // namespace

std::vector<Finding> examine_features() {
    return {judge_markers(),       judge_hooks({"hooks", "--function and --auto"}),
            judge_loops(),         judge_callers(),
            judge_native_events(), judge_simulator()};
}

}  // namespace perfregion
