#include "preload/planning/cache.hpp"

#include <sys/mman.h>

#include "common/base/files.hpp"
#include "common/base/hash.hpp"
#include "common/plan/cache_folder.hpp"
#include "preload/process/process.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/seccomp.hpp"

namespace perfregion {
namespace {

bool may_use_cache() { return is_planner_prepared() && !has_new_seccomp_filter() && has_first_root(); }

}  // namespace

uint64_t cache_key(const Request& request) { return hash_text(plan::kMagic, request.text()); }

std::optional<uint64_t> cache_key(uint64_t request_key, const LoadedObject& object) {
    if (has_new_seccomp_filter()) return std::nullopt;
    // Opened, since only then does Valgrind give the program for /proc/self/exe.
    const struct stat file = status_of(sys::File(object.file(), O_RDONLY | O_NONBLOCK | O_NOCTTY));
    if (file.st_ino == 0) return std::nullopt;
    // Patterns also go by the name under which it was loaded.
    uint64_t key = hash_text(request_key, object.name);
    for (const uint64_t part :
         {uint64_t{file.st_dev}, uint64_t{file.st_ino}, static_cast<uint64_t>(file.st_size),
          static_cast<uint64_t>(file.st_ctim.tv_sec), static_cast<uint64_t>(file.st_ctim.tv_nsec)}) {
        key = hash_step(key ^ key >> 32, part);
    }
    // A file that was written again within one tick of the file system's clock has another build id.
    for (const uint8_t byte : object.build_id()) key = hash_step(key, byte);
    return key;
}

const plan::FilePlan* find_cached(uint64_t key, Plans& holder) {
    if (!may_use_cache()) return nullptr;
    const sys::File folder = plan::open_cache(setup.run.id, plan::IfMissing::fail);
    if (!folder) return nullptr;
    const sys::File file = open_in(folder.fd(), Text<32>(Hex{key}).c_str(), O_RDONLY | kOpenCautiously);
    if (!file) return nullptr;
    const auto size = static_cast<size_t>(status_of(file).st_size);
    const long memory = sys::call(SYS_mmap, nullptr, size, PROT_READ, MAP_PRIVATE, file.fd(), 0);
    if (sys::failed(memory)) return nullptr;
    holder.adopt(reinterpret_cast<void*>(memory), size, size);
    return holder.next();
}

void add_to_cache(uint64_t key, const plan::FilePlan& plan) {
    if (plan.is_final == 0 || !may_use_cache()) return;
    const sys::File folder = plan::open_cache(setup.run.id, plan::IfMissing::make);
    if (!folder) return;
    const Text<32> name(Hex{key});
    const Text<64> draft(name, '.', sys::call(SYS_gettid));
    const sys::File file = open_in(folder.fd(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (append_all(file, {reinterpret_cast<const char*>(&plan), plan.size}) != 0 ||
        sys::call(SYS_renameat, folder.fd(), draft.c_str(), folder.fd(), name.c_str()) != 0) {
        sys::call(SYS_unlinkat, folder.fd(), draft.c_str(), 0);
    }
}

void remove_plan_cache() {
    if (may_use_cache()) plan::remove_cache(setup.run.id);
}

const plan::FilePlan* ask_once(const Request& request, std::optional<uint64_t> key, Plans& holder,
                               const char*& why_not) {
    if (const plan::FilePlan* cached = key ? find_cached(*key, holder) : nullptr) return cached;
    why_not = request.send(holder);
    const plan::FilePlan* answer = why_not == nullptr ? holder.next() : nullptr;
    if (answer == nullptr && why_not == nullptr) why_not = "the planner's answer is damaged";
    if (answer != nullptr && key) add_to_cache(*key, *answer);
    return answer;
}

}  // namespace perfregion
