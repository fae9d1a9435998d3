#include "preload/callers/unwinder.hpp"

#include "preload/callers/libunwind.hpp"

#ifndef PERFREGION_HAS_LIBUNWIND

namespace perfregion {

Problem load_unwinder() {
    return Problem(
        "--callers gives only one address: this build has no libunwind, as `perfregion doctor` explains");
}

size_t unwind(const arch::FrameRegisters&, std::span<uintptr_t>, size_t) { return 0; }

}  // namespace perfregion

#else

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/futex.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "common/base/installation.hpp"
#include "common/base/sys.hpp"
#include "preload/objects/editor.hpp"
#include "preload/objects/library_folder.hpp"

namespace perfregion {
namespace {

constexpr size_t kMaxOwnFrames = 64;
constexpr uintptr_t kSmallestPage = 4096;

// unw_backtrace is faster, but keeps a cache for each thread, which it allocates.
struct Library : CursorFunctions {
    decltype(&unw_init_local) init_local;
    decltype(&unw_flush_cache) flush_cache;
    unw_addr_space_t space;  // null unless it is loaded
} library;

struct Walk {
    unw_context_t context;
    unw_cursor_t cursor;
    uintptr_t readable_page;
    uint64_t objects_version;
    bool is_under_way;  // a child that finds it so was forked while another thread changed libunwind's cache
} walk;

// The kernel reads the word to compare it, and is asked to wake nobody.
bool is_readable(uintptr_t address) {
    if (address < kSmallestPage) return false;
    if (address / kSmallestPage == walk.readable_page) return true;
    const uintptr_t word = address & ~(sizeof(uint32_t) - 1);
    if (sys::call(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &walk, 0) == -EFAULT) return false;
    walk.readable_page = address / kSmallestPage;
    return true;
}

// libunwind's own accessor tests an address by writing from it into a pipe.
int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void*) {
    auto* place = reinterpret_cast<void*>(address);
    if (write != 0) {
        __builtin_memcpy(place, value, sizeof *value);
        return 0;
    }
    if (!is_readable(address) || !is_readable(address + sizeof *value - 1)) return -UNW_EINVAL;
    __builtin_memcpy(value, place, sizeof *value);
    return 0;
}

// libc unloads its own plugins without telling us.
bool has_mapped_rules(const LoadedObject& object) {
    return std::ranges::all_of(object.segments, [&](const Elf64_Phdr& segment) {
        const bool is_read = segment.p_type == PT_GNU_EH_FRAME || segment.p_type == PT_DYNAMIC;
        return !is_read || is_readable(object.bias + segment.p_vaddr);
    });
}

// In place of dl_iterate_phdr, which takes the loader's lock. libunwind only ever looks for its cursor's
// code.
int visit_cursors_object(int (*visit)(dl_phdr_info*, size_t, void*), void* argument) {
    const LoadedObject* object = object_at(library.register_of(&walk.cursor, UNW_REG_IP) - 1);
    if (object == nullptr || !has_mapped_rules(*object)) return 0;
    dl_phdr_info info{};
    info.dlpi_addr = object->bias;
    info.dlpi_name = object->name;
    info.dlpi_phdr = object->segments.data();
    info.dlpi_phnum = static_cast<Elf64_Half>(object->segments.size());
    return visit(&info, sizeof info, argument);
}

long give_zero() { return 0; }
long give_failure() { return -1; }

uintptr_t replacement_for(const Import& import) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::find(names, import.name) != names.end();
    };
    if (import.name == "dl_iterate_phdr") return reinterpret_cast<uintptr_t>(visit_cursors_object);
    // It gets no descriptor: it would go on using its pipe's numbers, whoever had them by then.
    if (is_one_of({"pipe", "pipe2", "open", "open64"})) return reinterpret_cast<uintptr_t>(give_failure);
    // Our own lock does the work of its locks, and no child inherits that one.
    if (is_one_of({"fopen", "fopen64", "sigprocmask", "pthread_mutex_lock", "pthread_mutex_unlock"}))
        return reinterpret_cast<uintptr_t>(give_zero);
    return 0;
}

bool replace_imports(void* handle) {
    link_map* map = nullptr;
    if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return false;
    // No list of ours has the objects of another namespace. A library's first segment starts with its header.
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(map->l_addr);
    LoadedObject object{};
    object.name = map->l_name;
    object.bias = map->l_addr;
    object.segments = {reinterpret_cast<const Elf64_Phdr*>(map->l_addr + header.e_phoff), header.e_phnum};
    return rewrite_imports(object, replacement_for);
}

template <class Pointer>
bool bind(void* handle, const char* name, Pointer& pointer) {
    pointer = reinterpret_cast<Pointer>(dlsym(handle, name));
    return pointer != nullptr;
}

bool bind_all(void* handle) {
    decltype(&unw_get_accessors) get_accessors = nullptr;
    unw_addr_space_t* space = nullptr;
    if (!bind(handle, PERFREGION_SYMBOL(unw_init_local), library.init_local) ||
        !bind(handle, PERFREGION_SYMBOL(unw_step), library.step) ||
        !bind(handle, PERFREGION_SYMBOL(unw_get_reg), library.get_reg) ||
        !bind(handle, PERFREGION_SYMBOL(unw_set_reg), library.set_reg) ||
        !bind(handle, PERFREGION_SYMBOL(unw_get_save_loc), library.get_save_loc) ||
        !bind(handle, PERFREGION_SYMBOL(unw_flush_cache), library.flush_cache) ||
        !bind(handle, PERFREGION_SYMBOL(unw_get_accessors), get_accessors) ||
        !bind(handle, PERFREGION_SYMBOL(unw_local_addr_space), space) || !replace_imports(handle)) {
        return false;
    }
    get_accessors(*space)->access_mem = access_memory;
    library.space = *space;
    return true;
}

size_t walk_outwards(std::span<uintptr_t> addresses, size_t skipped_frames) {
    size_t count = 0;
    size_t own_frames = 0;
    while (count < addresses.size() && own_frames < kMaxOwnFrames &&
           library.step_over_stubs(&walk.cursor) > 0) {
        const uintptr_t address = library.register_of(&walk.cursor, UNW_REG_IP);
        if (address == 0 || site_of_stub(address) != nullptr) break;
        if (is_in_library(address)) {
            ++own_frames;
        } else if (skipped_frames != 0) {
            --skipped_frames;
        } else {
            addresses[count++] = address;
        }
    }
    return count;
}

}  // namespace

Problem load_unwinder() {
    const Path bundled(library_folder().view(), kBundledFolder, "/", kLibunwindName);
    const bool is_bundled = sys::call(SYS_faccessat, AT_FDCWD, bundled.c_str(), F_OK) == 0;
    // In the program's namespace, it and its liblzma would be given to whoever asks for those names.
    void* handle = dlmopen(LM_ID_NEWLM, is_bundled ? bundled.c_str() : kLibunwindName, RTLD_NOW | RTLD_LOCAL);
    if (handle != nullptr && bind_all(handle)) return {};
    // This also clears the error, which the program would find.
    const char* error = dlerror();
    if (handle != nullptr && error == nullptr)
        return Problem("--callers gives only one address, as the system refuses mprotect on libunwind");
    return Problem("--callers gives only one address, as libunwind cannot be loaded (", error,
                   "): `perfregion doctor` says what to install");
}

size_t unwind(const arch::FrameRegisters& from, std::span<uintptr_t> addresses, size_t skipped_frames) {
    if (library.space == nullptr) return 0;
    const uint64_t version = objects_version();
    const bool objects_changed = std::exchange(walk.objects_version, version) != version;
    if (std::exchange(walk.is_under_way, true) || objects_changed) library.flush_cache(library.space, 0, 0);
    walk.readable_page = from.stack / kSmallestPage;
    from.copy_to(walk.context.uc_mcontext);
    const size_t count =
        library.init_local(&walk.cursor, &walk.context) == 0 ? walk_outwards(addresses, skipped_frames) : 0;
    walk.is_under_way = false;
    return count;
}

}  // namespace perfregion

#endif
