#include "preload/callers/modules.hpp"

#include <algorithm>
#include <memory>

#include "preload/objects/loaded.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace {

// A file that is forgotten is recorded again; readers merge the two.
struct Recorded {
    uint64_t process_start;  // a forked child has a file of its own
    int32_t pid;
    const LoadedObject* object;
    uint64_t generation;  // another file may have been loaded under the same name
    uint64_t offset;
};
constexpr size_t kRemembered = 64;
Recorded recorded[kRemembered];
size_t recorded_count;

// The kernel names files so, and a launcher may have the other samples of this one.
void resolve_links(Path& path) {
    if (!path.view().starts_with('/')) return;
    const sys::File file(path.c_str(), O_PATH);
    if (!file) return;
    char buffer[4096];
    const Text<48> link("/proc/thread-self/fd/", file.fd());
    const long size = sys::call(SYS_readlinkat, AT_FDCWD, link.c_str(), buffer, sizeof buffer);
    if (size > 0) std::construct_at(&path, std::string_view(buffer, size));
}

uint64_t record_module(Store& store, const LoadedObject& object) {
    const layout::ProcessHeader& header = *store.header();
    for (const Recorded& known : recorded) {
        if (known.pid == header.pid && known.process_start == header.start_ticks && known.object == &object &&
            known.generation == object.generation) {
            return known.offset;
        }
    }
    const std::span id(object.kept_build_id, object.kept_build_id_size);
    Path path;
    object.find_path(path);
    if (setup.sampling) resolve_links(path);

    const auto stored = store.allocate<layout::ModuleRecord>(path.view().size());
    if (stored.record == nullptr) return 0;
    stored.record->path_length = static_cast<uint32_t>(path.view().size());
    stored.record->build_id_length = static_cast<uint32_t>(id.size());
    std::ranges::copy(id, stored.record->build_id);
    std::ranges::copy(path.view(), layout::tail_of<char>(stored.record));
    publish(*stored.record, layout::Kind::module);
    recorded[recorded_count++ % kRemembered] = {header.start_ticks, header.pid, &object, object.generation,
                                                stored.offset};
    return stored.offset;
}

}  // namespace

layout::CodeAddress locate(Store& store, uintptr_t return_address) {
    const LoadedObject* object = object_at(return_address - 1);
    const uint64_t module = object != nullptr ? record_module(store, *object) : 0;
    return {module, return_address - (module != 0 ? object->bias : 0)};
}

}  // namespace perfregion
