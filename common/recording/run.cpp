#include "common/recording/run.hpp"

#include <climits>
#include <ctime>
#include <memory>

#include "common/base/files.hpp"
#include "common/base/hash.hpp"
#include "common/base/strings.hpp"
#include "common/recording/manifest.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

// Without doubled or trailing slashes and `.`; `..` stays, since what precedes it may be a link.
void append_components(Path& path, std::string_view more) {
    while (!more.empty()) {
        const std::string_view component = take_field(more, '/');
        if (!component.empty() && component != ".") path.append('/', component);
    }
}

}  // namespace

uint64_t fresh_run_id() {
    constexpr uint64_t kProcessBits = 0x3ff;  // tells runs apart under a coarse clock
    timespec now{};
    sys::call(SYS_clock_gettime, CLOCK_REALTIME, &now);
    const uint64_t nanoseconds = now.tv_sec * 1'000'000'000ULL + now.tv_nsec;
    return (nanoseconds & ~kProcessBits) | (sys::call(SYS_getpid) & kProcessBits);
}

uint64_t host_identity() {
    const auto name = this_host();
    uint64_t hash = kHashStart;
    for (const char c : name.view()) hash = hash_step(hash, static_cast<unsigned char>(c));
    return hash;
}

uint64_t root_identity() {
    struct stat status {};
    if (sys::call_at(SYS_newfstatat, "/", &status) != 0) return 0;
    return hash_step(hash_step(kHashStart, status.st_dev), status.st_ino);
}

Problem begin_run(std::string_view output, Run& run) {
    run.id = fresh_run_id();
    if (output.empty())
        return Problem("the output folder's name is empty; give one, such as ", kDefaultOutput);
    std::construct_at(&run.directory);
    std::construct_at(&run.live);
    run.rank.reset();
    run.host = host_identity();
    run.root = root_identity();
    char buffer[PATH_MAX] = {};
    if (output.front() != '/') {
        if (sys::call(SYS_getcwd, buffer, sizeof buffer) < 0 || buffer[0] != '/') {
            return Problem("the working directory is gone or unreachable; give an absolute output folder");
        }
        append_components(run.directory, buffer);
    }
    append_components(run.directory, output);
    if (run.directory.empty()) run.directory.append('/');

    // DIR.old belongs beside the real folder, on the same file system.
    if (const sys::File existing(run.directory.c_str(), O_PATH | O_DIRECTORY); existing) {
        const Text<32> link("/proc/self/fd/", existing.fd());
        const long size = sys::call(SYS_readlinkat, AT_FDCWD, link.c_str(), buffer, sizeof buffer);
        if (size > 0 && buffer[0] == '/') {
            std::construct_at(&run.directory, std::string_view(buffer, size));
        }
    }
    if (run.directory.view().size() > kLongestDirectory) {
        return Problem("the output folder's path is longer than ", kLongestDirectory,
                       " bytes; choose a shorter one");
    }
    return {};
}

RunToken token_of(const Run& run) {
    RunToken token(Hex{run.id}, '-', Hex{run.host}, '-', Hex{run.root});
    if (run.rank) token.append('/', spelling_of(*run.rank));
    token.append(':', run.directory.view().size(), ':', run.directory, run.live);
    return token;
}

bool parse_token(std::string_view token, Run& run) {
    std::string_view identity = take_field(token, ':');
    std::string_view origin = take_field(identity, '/');
    const auto id = parse_unsigned(take_field(origin, '-'), 16);
    const auto size = parse_unsigned(take_field(token, ':'));
    if (!id || !size || *size > token.size()) return false;
    const std::string_view directory = first_chars(token, *size);
    const std::string_view live = after_chars(token, *size);
    if (!directory.starts_with('/') || (!live.empty() && !live.starts_with('/'))) return false;
    if (directory.size() > kLongestDirectory || live.size() > kLongestDirectory) return false;
    run.id = *id;
    run.host = parse_unsigned(take_field(origin, '-'), 16).value_or(0);
    run.root = parse_unsigned(origin, 16).value_or(0);
    run.rank = parse_rank(identity);
    // In place, since a temporary Path would be 4 KB of someone's stack.
    std::construct_at(&run.directory, directory);
    std::construct_at(&run.live, live);
    return true;
}

}  // namespace perfregion
