#include "cli/calibrate/probe_run.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "cli/commands/load_profile.hpp"
#include "cli/launch/launch.hpp"
#include "cli/launch/library.hpp"

namespace perfregion::calibrate {
namespace {

class TemporaryFolder {
public:
    TemporaryFolder() {
        const std::string_view asked = environment_value("TMPDIR");
        const std::string root(asked.empty() ? "/tmp" : asked);
        std::string name = root + "/perfregion-calibrate-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(),
                                    "set TMPDIR to a writable folder; cannot make one in '" + root + "'");
        }
        path_ = std::filesystem::absolute(name);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::string operator/(const char* name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

std::unique_ptr<probe::Results> read_results(const std::string& path) {
    auto results = std::make_unique<probe::Results>();
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(results.get()), sizeof *results) || file.peek() != EOF)
        throw std::runtime_error("lib/perfregion-probe is of another version; install perfregion again");
    return results;
}

}  // namespace

std::string comma_list(const std::vector<std::string>& events) {
    std::string list;
    for (const std::string& event : events) list += (list.empty() ? "" : ",") + event;
    return list;
}

ProbeRun run_probe(const std::string& mode, const std::vector<std::string>& events, bool quick) {
    // The user's settings are for their own programs.
    for (const SettingFlag& flag : kSettingFlags) unsetenv(flag.variable);
    const TemporaryFolder folder;
    LaunchOptions options;
    options.flags = {{variable::kMode, mode},
                     {variable::kEvents, comma_list(events)},
                     {variable::kOutput, folder / "recording"}};
    options.command = {std::filesystem::canonical(preloadable_library()).replace_filename("perfregion-probe"),
                       folder / "results", quick ? "quick" : "full", "time"};
    options.command.insert(options.command.end(), events.begin(), events.end());

    const Finished finished = launch(options);
    if (finished.wait_status != 0) return {finished.wait_status, {}, nullptr};
    return {0, load_profile(finished.recording, {}), read_results(folder / "results")};
}

}  // namespace perfregion::calibrate
