#include "preload/patching/loaded.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <atomic>

#include "common/base/sys.hpp"

namespace perfregion {
namespace {

constexpr size_t kMaxPrivate = 64;
std::atomic<uintptr_t> private_addresses[kMaxPrivate];
std::atomic<size_t> private_count;
std::atomic<uint64_t> loads_listed;

std::atomic<uintptr_t>* private_note_of(const Loaded& object) {
    for (auto& address : private_addresses) {
        if (const uintptr_t at = address; at != 0 && object.segment_at(at) != nullptr) return &address;
    }
    return nullptr;
}

// libdw's liblzma, say, becomes the program's once one of its own libraries needs it.
bool adopt_one(symbols::List<Loaded>& objects) {
    for (Loaded& object : objects) {
        auto* note = object.is_ours ? private_note_of(object) : nullptr;
        if (note == nullptr) continue;
        const std::string_view soname = object.dynamic().soname();
        const auto needs_it = [&](const Loaded& user) {
            return !user.is_ours && user.dynamic().needs(soname);
        };
        if (std::none_of(objects.begin(), objects.end(), needs_it)) continue;
        *note = 0;
        object.is_ours = false;
        object.is_new = true;
        return true;
    }
    return false;
}

}  // namespace

const Elf64_Phdr* Loaded::segment_at(uintptr_t address) const {
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type == PT_LOAD && address - bias - segment.p_vaddr < segment.p_memsz) return &segment;
    }
    return nullptr;
}

symbols::Range Loaded::extent() const {
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type != PT_LOAD) continue;
        low = std::min(low, segment.p_vaddr);
        high = std::max(high, segment.p_vaddr + segment.p_memsz);
    }
    return {bias + low, high - low};
}

patching::Dynamic Loaded::dynamic() const {
    return {segments, [this](uint64_t address, uint64_t size) -> std::span<const uint8_t> {
                // The loader adds the bias to some entries, where the section is writable.
                if (segment_at(address) == nullptr) address += bias;
                const Elf64_Phdr* segment = segment_at(address);
                if (segment == nullptr) return {};
                return {reinterpret_cast<const uint8_t*>(address),
                        std::min(size, bias + segment->p_vaddr + segment->p_memsz - address)};
            }};
}

const char* Loaded::file() const {
    if (!is_program()) return name;
    const bool started_through_loader = getauxval(AT_BASE) == 0;
    return started_through_loader ? program_invocation_name : "/proc/self/exe";
}

Path Loaded::path() const {
    char target[4096];
    const long size = is_program() ? sys::call(SYS_readlinkat, AT_FDCWD, file(), target, sizeof target) : 0;
    return size > 0 ? Path(std::string_view(target, size)) : Path(file());
}

bool Loaded::was_loaded_from(const symbols::Object& object) const {
    return std::ranges::all_of(segments, [&](const Elf64_Phdr& segment) {
        if (segment.p_type != PT_NOTE || segment_at(bias + segment.p_vaddr) == nullptr) return true;
        return std::ranges::equal(
            object.bytes(segment.p_vaddr, segment.p_filesz),
            std::span(reinterpret_cast<const uint8_t*>(bias + segment.p_vaddr), segment.p_filesz));
    });
}

void note_private_object(uintptr_t address) {
    if (const size_t index = private_count++; index < kMaxPrivate) private_addresses[index] = address;
}

bool loader_has_news() {
    return dl_iterate_phdr(
               [](dl_phdr_info* info, size_t, void*) { return info->dlpi_adds != loads_listed ? 1 : -1; },
               nullptr) == 1;
}

void list_loaded(symbols::List<Loaded>& objects) {
    struct Listing {
        symbols::List<Loaded>& objects;
        uint64_t loads;
    } listing{objects, 0};
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* data) {
            auto& listing = *static_cast<Listing*>(data);
            listing.loads = info->dlpi_adds;
            listing.objects.add(
                {info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}, false, false});
            return 0;
        },
        &listing);

    for (auto& note : private_addresses) {
        const auto has_it = [at = note.load()](const Loaded& object) {
            return object.segment_at(at) != nullptr;
        };
        if (note != 0 && std::none_of(objects.begin(), objects.end(), has_it)) note = 0;  // unloaded again
    }

    // The loader appends. It also counts the loads that failed, so a few old objects may pass for new.
    const uint64_t added = listing.loads - loads_listed.exchange(listing.loads);
    for (Loaded& object : objects) {
        object.is_new = static_cast<uint64_t>(objects.end() - &object) <= added;
        object.is_ours = object.segment_at(reinterpret_cast<uintptr_t>(&loads_listed)) != nullptr ||
                         object.segment_at(getauxval(AT_SYSINFO_EHDR)) != nullptr ||
                         private_note_of(object) != nullptr;
    }
    while (adopt_one(objects)) {
    }
}

}  // namespace perfregion
