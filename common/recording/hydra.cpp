#include "common/recording/hydra.hpp"

#include <cstdint>
#include <span>
#include <string_view>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/base/sys.hpp"

namespace perfregion {
namespace {

// 0 if it cannot be read.
uint64_t parent_process_of(uint64_t pid, std::span<char> buffer) {
    const std::string_view status = read_small_file(Text<48>("/proc/", pid, "/stat").c_str(), buffer);
    // After the name, which may hold anything, come the state and the parent.
    std::string_view fields = after_chars(status, status.rfind(')') + sizeof ") S");
    return parse_unsigned(take_field(fields, ' ')).value_or(0);
}

// The address of mpiexec, and which of its jobs this is.
HydraJob job_in_arguments(std::string_view arguments) {
    HydraJob job;
    if (file_name_of(take_field(arguments, '\0')) != "hydra_pmi_proxy") return job;
    while (!arguments.empty()) {
        const std::string_view option = take_field(arguments, '\0');
        if (option == "--control-port" || option == "--pgid") job.append(take_field(arguments, '\0'), ' ');
    }
    return job;
}

}  // namespace

HydraJob job_of_hydra_proxy() {
    constexpr int kMostAncestors = 16;
    char buffer[1024];
    uint64_t pid = sys::call(SYS_getppid);
    for (int i = 0; i < kMostAncestors && pid > 1; ++i) {
        const HydraJob job =
            job_in_arguments(read_small_file(Text<48>("/proc/", pid, "/cmdline").c_str(), buffer));
        if (!job.empty()) return job;
        pid = parent_process_of(pid, buffer);
    }
    return {};
}

}  // namespace perfregion
