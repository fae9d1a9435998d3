#include "preload/planning/planner.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/base/files.hpp"
#include "common/base/installation.hpp"
#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "preload/objects/library_folder.hpp"
#include "preload/planning/spawn.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/lasting.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/seccomp.hpp"

namespace perfregion {
namespace {

const char* planner_path;
const char* planner_environment[16];

// Nothing else, since the program's LD_ variables are for the program.
bool planner_needs(std::string_view entry) {
    constexpr std::string_view kStarts[] = {"HOME=", "XDG_CACHE_HOME=", "DEBUGINFOD_CACHE_PATH=", "LIBPFM_"};
    return std::ranges::any_of(kStarts, [&](std::string_view start) { return entry.starts_with(start); });
}

const char* explain(SpawnFailure failure) {
    switch (failure) {
    case SpawnFailure::none: return nullptr;
    case SpawnFailure::no_process:
        return "the planner could not be started, as a sandbox or a limit forbids this process a child";
    case SpawnFailure::no_exec:
        return "the planner could not be run: perfregion-planner must lie beside libperfregion.so, where "
               "this user "
               "may execute it and no sandbox forbids that";
    case SpawnFailure::too_large:
        return "the plan is too large for this process's memory: use a narrower pattern";
    default:
        return "the planner failed or was killed, as by a sandbox, a limit on memory or file size, or a "
               "missing library";
    }
}

}  // namespace

void prepare_planner() {
    if (is_planner_prepared()) return;
    size_t kept = 0;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        if (planner_needs(*entry) && kept + 1 < std::size(planner_environment))
            planner_environment[kept++] = keep_text(*entry);
    }
    planner_path = keep_text(library_folder().view(), kPlannerName);
}

bool is_planner_prepared() { return planner_path != nullptr; }

void Plans::adopt(void* memory, size_t mapped, size_t size) {
    release();
    memory_ = memory;
    mapped_ = mapped;
    rest_ = {static_cast<const char*>(memory), size};
}

void Plans::release() {
    if (memory_ != nullptr) unmap_memory(memory_, mapped_);
}

const plan::FilePlan* Plans::next() {
    const auto* first = reinterpret_cast<const plan::FilePlan*>(rest_.data());
    if (rest_.size() < sizeof *first || first->magic != plan::kMagic) return nullptr;
    if (first->size < sizeof *first || first->size > rest_.size()) return nullptr;
    rest_.remove_prefix(first->size);
    return first;
}

Request::Request(std::string_view command) { add(command); }

Request::~Request() {
    if (text_ != nullptr) unmap_memory(text_, capacity_);
}

void Request::add(std::string_view first, std::string_view second) {
    const size_t needed = size_ + first.size() + second.size() + 1;
    if (needed > capacity_) {
        const size_t capacity = round_up(2 * needed, 4096);
        const long memory = sys::call(SYS_mmap, nullptr, capacity, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        is_cut_short_ = is_cut_short_ || sys::failed(memory);
        if (is_cut_short_) return;
        std::ranges::copy(text(), reinterpret_cast<char*>(memory));
        if (text_ != nullptr) unmap_memory(text_, capacity_);
        text_ = reinterpret_cast<char*>(memory);
        capacity_ = capacity;
    }
    std::ranges::copy(second, std::ranges::copy(first, text_ + size_).out);
    size_ = needed;
}

bool Request::add_file(const LoadedObject& object) {
    constexpr std::string_view kPrivateFolders[] = {"/proc/self/", "/proc/thread-self/", "/dev/fd/"};
    const bool is_private = std::ranges::any_of(kPrivateFolders, [&](std::string_view folder) {
        return std::string_view(object.file()).starts_with(folder);
    });
    if (is_private && private_file_ != nullptr) return false;
    if (is_private) private_file_ = object.file();
    Path path;
    object.find_path(path);
    add(is_private ? kPrivateFilePath : object.file());
    add(path.view());
    return true;
}

const char* Request::send(Plans& answer) const {
    if (has_new_seccomp_filter())
        return "the program has confined itself with seccomp, which might not let it start the planner";
    if (is_cut_short_ || planner_path == nullptr) return "there is no memory left";
    if (!has_first_root()) return "the program has changed its root folder, and the planner is outside it";
    Output output;
    const SpawnFailure failure =
        run_unseen({planner_path, planner_environment, text(), private_file_}, output);
    answer.adopt(output.memory, output.mapped, output.size);
    if (failure != SpawnFailure::none) return explain(failure);
    const auto* first = static_cast<const plan::FilePlan*>(output.memory);
    if (output.size < sizeof *first) return explain(SpawnFailure::died);
    return first->magic == plan::kMagic ? nullptr
                                        : "the planner is of another release: install perfregion again";
}

}  // namespace perfregion
