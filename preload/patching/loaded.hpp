// The objects that the loader has mapped into this process.
#pragma once
#include <link.h>

#include <optional>
#include <span>

#include "common/patching/dynamic.hpp"
#include "common/symbols/object.hpp"

namespace perfregion {

struct Loaded {
    const char* name;  // empty for the program
    uintptr_t bias;
    std::span<const Elf64_Phdr> segments;
    bool is_ours;  // this library, the vDSO, or a library that only we need
    bool is_new;

    bool is_program() const { return *name == '\0'; }
    const Elf64_Phdr* segment_at(uintptr_t address) const;
    symbols::Range extent() const;
    patching::Dynamic dynamic() const;

    // Where its file can be opened, and what that is known by.
    const char* file() const;
    Path path() const;
    // The file may have been replaced since.
    bool was_loaded_from(const symbols::Object& object) const;

    // A padding byte of the ELF header in memory tells a patched object from a fresh copy in its place.
    uintptr_t mark_address() const { return extent().address + EI_NIDENT - 1; }
    bool is_marked() const { return *reinterpret_cast<const uint8_t*>(mark_address()) != 0; }
};

// The object with this address in it was initialised by a dlopen of ours.
void note_private_object(uintptr_t address);

// The first that matches, without `is_ours` and `is_new`.
template <class Matches>
std::optional<Loaded> find_loaded(Matches matches) {
    struct Search {
        Matches matches;
        std::optional<Loaded> found;
    } search{matches, {}};
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* data) {
            auto& search = *static_cast<Search*>(data);
            const Loaded loaded{
                info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}, false, false};
            if (search.matches(loaded)) search.found = loaded;
            return search.found ? 1 : 0;
        },
        &search);
    return search.found;
}

inline std::optional<Loaded> loaded_at(uintptr_t address) {
    return find_loaded([address](const Loaded& loaded) { return loaded.segment_at(address) != nullptr; });
}

// Whether anything has been loaded since the last list.
bool loader_has_news();

// The program comes first. `is_new` holds at least for those that no earlier list had.
void list_loaded(symbols::List<Loaded>& objects);

}  // namespace perfregion
