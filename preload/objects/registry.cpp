// Our copy of the loader's list. Writers hold the loader's lock; readers hold none.
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>

#include "preload/objects/loaded.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion {
namespace {

constexpr size_t kMaxObjects = 16384;

struct ObjectList {
    size_t size;
    const LoadedObject* objects[kMaxObjects];
};

// A writer fills the list that `version` does not select, and then increments that.
ObjectList by_address[2];
std::atomic<uint64_t> version;
ObjectList by_loading;
std::atomic<LoadedObject*> latest;
std::atomic<uint64_t> generation;
std::atomic<bool> has_new_objects;  // which belong to the next generation
uint64_t loads_seen;
uint64_t unloads_seen;

bool describes(const LoadedObject& object, const dl_phdr_info& info) {
    return object.bias == info.dlpi_addr && object.segments.size() == info.dlpi_phnum &&
           std::string_view(object.name) == info.dlpi_name &&
           std::memcmp(object.segments.data(), info.dlpi_phdr, object.segments.size_bytes()) == 0;
}

LoadedObject* describe(const dl_phdr_info& info) {
    const size_t bytes = info.dlpi_phnum * sizeof(Elf64_Phdr);
    void* memory = allocate_lasting(sizeof(LoadedObject) + bytes);
    const char* name = keep_text(info.dlpi_name);
    if (memory == nullptr || name == nullptr) return nullptr;
    auto* object =
        new (memory) LoadedObject{name, info.dlpi_addr, {}, UINTPTR_MAX, 0, false, false, 0, latest};
    auto* segments =
        static_cast<Elf64_Phdr*>(std::memcpy(static_cast<void*>(object + 1), info.dlpi_phdr, bytes));
    object->segments = {segments, info.dlpi_phnum};
    for (const Elf64_Phdr& segment : object->segments) {
        if (segment.p_type != PT_LOAD) continue;
        object->start = std::min(object->start, object->bias + segment.p_vaddr);
        object->end = std::max(object->end, object->bias + segment.p_vaddr + segment.p_memsz);
    }
    object->is_ours = object->segment_at(reinterpret_cast<uintptr_t>(&latest)) != nullptr ||
                      object->start == getauxval(AT_SYSINFO_EHDR);
    object->imports_markers = object->dynamic().imports("perfregion_abi_v");
    latest = object;
    return object;
}

// A plugin that is loaded again and again at one address keeps its description.
const LoadedObject* find_or_describe(const dl_phdr_info& info) {
    for (const LoadedObject* object = latest; object != nullptr; object = object->earlier) {
        if (describes(*object, info)) return object;
    }
    return describe(info);
}

struct Listing {
    size_t size;
    bool some_are_gone;
};

int list_object(dl_phdr_info* info, size_t, void* data) {
    Listing& listing = *static_cast<Listing*>(data);
    if (listing.size == kMaxObjects) return 1;
    const LoadedObject* object = listing.size < by_loading.size ? by_loading.objects[listing.size] : nullptr;
    if (object == nullptr || (listing.some_are_gone && !describes(*object, *info)))
        object = find_or_describe(*info);
    if (object != nullptr) by_loading.objects[listing.size++] = object;
    return 0;
}

void publish_by_address() {
    ObjectList& next = by_address[(version + 1) % 2];
    std::copy_n(by_loading.objects, by_loading.size, next.objects);
    std::sort(next.objects, next.objects + by_loading.size,
              [](const LoadedObject* a, const LoadedObject* b) { return a->start < b->start; });
    next.size = by_loading.size;
    ++version;
}

void note_as_new(LoadedObject& object) {
    object.generation = generation + 1;
    std::span<const uint8_t> id = object.build_id();
    if (id.size() > sizeof object.kept_build_id) id = {};
    std::ranges::copy(id, object.kept_build_id);
    object.kept_build_id_size = static_cast<uint8_t>(id.size());
}

// Called for the first object only, as a way to hold the lock, which is recursive.
int refresh_with_lock(dl_phdr_info* info, size_t, void*) {
    const uint64_t added = info->dlpi_adds - loads_seen;
    Listing listing{0, info->dlpi_subs != unloads_seen};
    if (added == 0 && !listing.some_are_gone) return 1;
    loads_seen = info->dlpi_adds;
    unloads_seen = info->dlpi_subs;
    dl_iterate_phdr(list_object, &listing);
    by_loading.size = listing.size;
    // The loader appends. It also counts loads that failed, and those into other namespaces.
    if (added != 0) has_new_objects = true;
    for (size_t i = listing.size - std::min<size_t>(added, listing.size); i < listing.size; ++i)
        note_as_new(*const_cast<LoadedObject*>(by_loading.objects[i]));
    publish_by_address();
    return 1;
}

const LoadedObject* search(const ObjectList& list, uintptr_t address) {
    const LoadedObject* const* after =
        std::upper_bound(list.objects, list.objects + list.size, address,
                         [](uintptr_t wanted, const LoadedObject* object) { return wanted < object->start; });
    return after != list.objects && address < after[-1]->end ? after[-1] : nullptr;
}

}  // namespace

void refresh_objects() { dl_iterate_phdr(refresh_with_lock, nullptr); }

void end_generation() {
    if (has_new_objects.exchange(false)) ++generation;
}

uint64_t objects_generation() { return generation; }

const LoadedObject* object_at(uintptr_t address) {
    while (true) {
        const uint64_t before = version;
        const LoadedObject* found = search(by_address[before % 2], address);
        std::atomic_thread_fence(std::memory_order_acquire);
        if (version == before) return found;
    }
}

uint64_t objects_version() { return version; }

std::span<const LoadedObject* const> loaded_objects() { return {by_loading.objects, by_loading.size}; }

const LoadedObject* latest_object() { return latest; }

}  // namespace perfregion
