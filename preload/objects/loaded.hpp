// The objects that the loader has mapped into this process, and how to read and change them.
//
// The loader's own list needs its lock, so we keep a copy. That is brought up to date when an object is
// initialised and after dlclose.
#pragma once
#include <elf.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "common/base/text.hpp"
#include "common/elf/dynamic.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

// It lasts for ever, but the memory that it describes only for as long as that is loaded.
struct LoadedObject {
    const char* name;  // as the loader has it: empty for the program, and possibly relative
    uintptr_t bias;
    std::span<const Elf64_Phdr> segments;
    uintptr_t start;
    uintptr_t end;
    bool is_ours;  // this library, or the vDSO
    bool imports_markers;
    // In which it was last found new. Now and then an old object passes for new.
    uint64_t generation;
    LoadedObject* earlier;  // of all that were ever loaded
    // A copy, for samples that are looked up after it has gone.
    uint8_t kept_build_id[sizeof layout::ModuleRecord::build_id] = {};
    uint8_t kept_build_id_size = 0;

    bool is_program() const { return *name == '\0'; }
    // The loadable segment, or null.
    const Elf64_Phdr* segment_at(uintptr_t address) const;
    // Empty unless all of it is mapped.
    std::span<const uint8_t> bytes(uintptr_t address, size_t size) const;
    elf::Dynamic dynamic() const;
    std::span<const uint8_t> build_id() const;

    // Where this process can open its file.
    const char* file() const;
    // What that file is known by. Absolute, but for the vDSO's.
    void find_path(Path& path) const;
};

// Takes the loader's lock for a moment.
void refresh_objects();
// The objects of one dlopen are one generation, even if another thread refreshes halfway. Call this once they
// are all relocated.
void end_generation();
// The latest that has ended.
uint64_t objects_generation();

// Waits for nothing, and is safe in a signal handler. Null for an address in no object that we have heard of.
const LoadedObject* object_at(uintptr_t address);
inline const LoadedObject* object_at(const void* address) {
    return object_at(reinterpret_cast<uintptr_t>(address));
}

// Changes whenever an object has come or gone.
uint64_t objects_version();

// In the order of loading, so the program is first. It is steady at start-up and inside dlopen.
std::span<const LoadedObject* const> loaded_objects();
// The latest of all that were ever loaded.
const LoadedObject* latest_object();

}  // namespace perfregion
