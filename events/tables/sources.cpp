#include "events/tables/sources.hpp"

#include <fmt/format.h>

#include <optional>

#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"

namespace perfregion::tables {
namespace {

// From any folder on the way down the kernel's source, its architecture's folder.
fs::path descend(const fs::path& named, const Core& core) {
    if (named.filename() == kMapfile) return named.parent_path();
    for (const char* between :
         {"", "arch", "pmu-events/arch", "perf/pmu-events/arch", "tools/perf/pmu-events/arch"}) {
        fs::path folder = named / between / (core.is_arm() ? "arm64" : "x86");
        if (fs::exists(folder / kMapfile)) return fs::canonical(folder);
    }
    return named;
}

// One file of arm64/VENDOR/CPU/ is the deepest that a mapfile speaks of.
std::optional<Mapfile> mapfile_over(fs::path path) {
    for (int level = 0; level <= 3; ++level, path = path.parent_path()) {
        if (fs::exists(path / kMapfile)) return Mapfile(path);
    }
    return std::nullopt;
}

bool lies_in(const fs::path& inner, const fs::path& outer) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

// As much of each source as lies in `named`.
std::vector<Source> within(const fs::path& named, const std::vector<Source>& sources) {
    std::vector<Source> kept;
    for (const Source& source : sources) {
        if (lies_in(source.path, named)) {
            kept.push_back(source);
        } else if (lies_in(named, source.path)) {
            kept.push_back({named, source.unit});
        }
    }
    return kept;
}

std::runtime_error has_no_row(const Mapfile& mapfile, const Core& core) {
    return error_in(mapfile.path(),
                    fmt::format("has no row for this CPU, {}; get newer tables, or name the folder of a CPU "
                                "with the same codes{}",
                                core.cpu,
                                environment_value(variable::kCpu).empty() || core.is_arm()
                                    ? ""
                                    : ". PERFREGION_CPU may need a stepping, as in GenuineIntel-6-55-7"));
}

std::runtime_error is_for_another_cpu(const fs::path& named, const Source& right, const Core& core) {
    return error_in(named,
                    fmt::format("is for another CPU: the {} above it gives {} to this one, {}; name the "
                                "mapfile's folder, or set PERFREGION_CPU",
                                kMapfile, in_quotes(right.path.filename().native()).view(), core.cpu));
}

}  // namespace

std::vector<std::vector<Source>> find_sources(const fs::path& named, const std::vector<Core>& cores) {
    if (!fs::exists(named)) throw error_in(named, "does not exist; name a folder of perf's pmu-events JSON");
    const fs::path path = descend(fs::canonical(named), cores.front());
    std::vector<std::vector<Source>> as_named(cores.size(), {Source{path, {}}});
    const std::optional<Mapfile> mapfile = mapfile_over(path);
    if (!mapfile) return as_named;
    const bool is_mapfiles_folder = path == mapfile->path().parent_path();
    if (!is_mapfiles_folder && within(path, mapfile->all()).empty()) return as_named;

    std::vector<std::vector<Source>> sources;
    std::optional<std::runtime_error> mismatch;
    for (const Core& core : cores) {
        const std::vector<Source> listed = mapfile->sources_of(core);
        sources.push_back(within(path, listed));
        if (!listed.empty()) mismatch = is_for_another_cpu(path, listed.front(), core);
    }
    if (!std::ranges::all_of(sources, &std::vector<Source>::empty)) return sources;
    if (mismatch) throw std::runtime_error(*mismatch);
    if (is_mapfiles_folder) throw has_no_row(*mapfile, cores.front());
    // For a CPU that is newer than the tables, the user has chosen.
    return as_named;
}

}  // namespace perfregion::tables
