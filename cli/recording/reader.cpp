#include "cli/recording/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <system_error>
#include <tuple>

#include "cli/recording/mapped_file.hpp"
#include "cli/recording/process_parser.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

// Files only ever move from the live folder into the directory, so looking in that order misses none.
class ProcessFiles {
public:
    ProcessFiles(const fs::path& directory, const fs::path& live) : directory_(directory), live_(live) {}

    std::vector<std::string> names_by_start(std::vector<Warning>& warnings) const {
        std::set<std::string> names;
        for (const fs::path& folder : {live_, directory_}) {
            if (folder.empty()) continue;
            const std::error_code error = list(folder, names);
            if (error && error != std::errc::no_such_file_or_directory) {
                warnings.push_back(
                    {"damaged", fmt::format("cannot list {}: {}", folder.string(), error.message())});
            }
        }
        std::vector<std::tuple<bool, uint64_t, std::string>> order;
        for (const std::string& name : names) {
            const layout::ProcessHeader header = header_of(name);
            order.emplace_back(header.pid != 0, header.start_nanoseconds, name);
        }
        std::sort(order.begin(), order.end());
        std::vector<std::string> sorted;
        sorted.reserve(order.size());
        for (auto& entry : order) sorted.push_back(std::move(std::get<std::string>(entry)));
        return sorted;
    }

    // Sets `path` to where the file was found. Throws std::system_error.
    std::unique_ptr<MappedFile> open(const std::string& name, fs::path& path) const {
        if (!live_.empty()) {
            try {
                path = live_ / name;
                return std::make_unique<MappedFile>(path);
            } catch (const std::system_error&) {
                std::error_code ignored;
                if (!fs::exists(directory_ / name, ignored)) throw;
            }
        }
        path = directory_ / name;
        return std::make_unique<MappedFile>(path);
    }

private:
    static std::error_code list(const fs::path& folder, std::set<std::string>& names) {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            if (entry->path().extension() == layout::kProcessSuffix) names.insert(entry->path().filename());
        }
        return error;
    }

    // Zeros if there is none; the file's problem is told when it is read.
    layout::ProcessHeader header_of(const std::string& name) const try {
        layout::ProcessHeader header{};
        fs::path path;
        const auto file = open(name, path);
        if (file->bytes().size() >= sizeof header) std::memcpy(&header, file->bytes().data(), sizeof header);
        return header;
    } catch (const std::system_error&) {
        return {};
    }

    const fs::path& directory_;
    const fs::path& live_;
};

}  // namespace

Manifest read_manifest(const fs::path& directory) {
    const fs::path file = directory / kManifestName;
    try {
        return parse_manifest(MappedFile(file).bytes(), file);
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::no_such_file_or_directory &&
            error.code() != std::errc::not_a_directory)
            throw;
        throw std::runtime_error(
            fmt::format("no recording in {}: make one with `perfregion run PROGRAM`, or name the directory "
                        "that holds one",
                        directory.string()));
    }
}

std::vector<Warning> read_processes(const fs::path& directory, const Manifest& manifest,
                                    const std::function<void(const recorded::Process&)>& visit) {
    std::vector<Warning> warnings;
    const ProcessFiles files(directory, manifest.live);
    std::optional<uint64_t> run = manifest.run;
    for (const std::string& name : files.names_by_start(warnings)) {
        fs::path path;
        ParsedProcess parsed;
        try {
            const auto file = files.open(name, path);
            parsed = parse_process(file->bytes(), file->has_writer(), [&] { file->release_pages(); });
        } catch (const std::system_error& error) {
            warnings.push_back({"damaged", error.what()});
        }
        if (parsed.process && !run) run = parsed.process->header.run;
        if (parsed.process && parsed.process->header.run != run) {
            warnings.push_back(
                {"other-run", fmt::format("{} belongs to another run: it is left out", path.string())});
            continue;
        }
        if (!parsed.problem.empty()) warnings.push_back({"damaged", path.string() + " " + parsed.problem});
        if (parsed.process) visit(*parsed.process);
    }
    return warnings;
}

}  // namespace perfregion
