#include "preload/callers/modules.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <cstring>

#include "preload/callers/loader.hpp"

namespace perfregion {
namespace {

using Bytes = std::span<const uint8_t>;

// A file that is forgotten is recorded again; readers merge the two.
struct Recorded {
    uint64_t process_start;  // a forked child has a file of its own
    int32_t pid;
    uintptr_t bias;
    Stored<layout::ModuleRecord> module;
};
constexpr size_t kRemembered = 64;
Recorded recorded[kRemembered];
size_t recorded_count;

Bytes build_id_of(const LoadedFile& file) {
    for (const Elf64_Phdr& segment : file.segments) {
        uintptr_t at = file.bias + segment.p_vaddr;
        if (segment.p_type != PT_NOTE || !file.has(at, PT_LOAD)) continue;
        const uintptr_t end = at + segment.p_filesz;
        const uintptr_t padding = segment.p_align == 8 ? 7 : 3;
        while (at + sizeof(Elf64_Nhdr) <= end) {
            const auto* note = reinterpret_cast<const Elf64_Nhdr*>(at);
            const uintptr_t body = (at + sizeof *note + note->n_namesz + padding) & ~padding;
            if (body + note->n_descsz > end) break;
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
                std::memcmp(note + 1, "GNU", 4) == 0 &&
                note->n_descsz <= sizeof(layout::ModuleRecord::build_id)) {
                return {reinterpret_cast<const uint8_t*>(body), note->n_descsz};
            }
            at = (body + note->n_descsz + padding) & ~padding;
        }
    }
    return {};
}

std::string_view path_of(const LoadedFile& file) {
    static char buffer[4096];
    static Path path;
    const std::string_view name = file.name;
    if (name.empty()) {
        const long length = sys::call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", buffer, sizeof buffer);
        if (length > 0) return {buffer, static_cast<size_t>(length)};
        return reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    }
    const bool is_relative = name[0] != '/' && std::ranges::find(name, '/') != name.end();
    if (!is_relative || sys::call(SYS_getcwd, buffer, sizeof buffer) <= 0) return name;
    path = Path(static_cast<const char*>(buffer), '/', name);
    return path.view();
}

uint64_t record_module(Store& store, const LoadedFile& file) {
    const Bytes id = build_id_of(file);
    const std::string_view path = path_of(file);
    const layout::ProcessHeader& header = *store.header();
    for (const Recorded& known : recorded) {
        if (known.pid != header.pid || known.process_start != header.start_ticks || known.bias != file.bias)
            continue;
        const layout::ModuleRecord& module = *known.module.record;
        if (std::ranges::equal(id, Bytes(module.build_id, module.build_id_length)) &&
            path == std::string_view(layout::tail_of<const char>(&module), module.path_length)) {
            return known.module.offset;
        }
    }
    const auto stored = store.allocate<layout::ModuleRecord>(path.size());
    if (stored.record == nullptr) return 0;
    stored.record->path_length = static_cast<uint32_t>(path.size());
    stored.record->build_id_length = static_cast<uint32_t>(id.size());
    std::ranges::copy(id, stored.record->build_id);
    std::ranges::copy(path, layout::tail_of<char>(stored.record));
    publish(*stored.record, layout::Kind::module);
    recorded[recorded_count++ % kRemembered] = {header.start_ticks, header.pid, file.bias, stored};
    return stored.offset;
}

}  // namespace

layout::CodeAddress locate(Store& store, uintptr_t return_address) {
    const LoadedFile file = file_at(return_address - 1);
    const uint64_t module = file.name != nullptr ? record_module(store, file) : 0;
    return {module, return_address - (module != 0 ? file.bias : 0)};
}

}  // namespace perfregion
