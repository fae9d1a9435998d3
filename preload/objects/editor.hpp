// The one way to write to an object's memory.
#pragma once
#include "common/arch/hooks/code.hpp"
#include "preload/objects/loaded.hpp"

namespace perfregion {

// Opens an object's read-only segments as they are written to, and closes them at its end.
class Editor {
public:
    explicit Editor(const LoadedObject& object) : object_(object) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor();

    // Makes the segment there writable, as write() would.
    bool open(uintptr_t address);
    // In one store where the bytes lie in one word. Fails if the system forbids it.
    bool write(uintptr_t address, std::span<const uint8_t> bytes);
    template <class T>
    bool set(const T& place, T value) {
        return write(reinterpret_cast<uintptr_t>(&place),
                     {reinterpret_cast<const uint8_t*>(&value), sizeof value});
    }

private:
    struct Opened {
        uintptr_t start;
        size_t size;
        int protection;
    };

    const LoadedObject& object_;
    Opened opened_[8];
    size_t count_ = 0;
};

// A word that the loader fills with a function's address: in the GOT, or a pointer in data.
struct Import {
    uint32_t relocation_type;
    std::string_view name;  // empty for an IFUNC of the object's own
    uint64_t addend;
    uintptr_t value;
};

// `choose(import)` gives each one's new value, or 0 to leave it. Fails if one cannot be written.
template <class Choose>
bool rewrite_imports(const LoadedObject& object, Choose choose) {
    const elf::Dynamic dynamic = object.dynamic();
    Editor editor(object);
    bool written = true;
    dynamic.for_each_relocation([&](const Elf64_Rela& relocation) {
        const uint32_t type = ELF64_R_TYPE(relocation.r_info);
        if (type != arch::kJumpSlot && type != arch::kGlobalData && type != arch::kAbsolute &&
            type != arch::kIndirectRelative) {
            return;
        }
        const uintptr_t address = object.bias + relocation.r_offset;
        Import import{type, dynamic.name_of(relocation), static_cast<uint64_t>(relocation.r_addend), 0};
        __builtin_memcpy(&import.value, reinterpret_cast<const void*>(address), sizeof import.value);
        if (const uintptr_t value = choose(import))
            written &= editor.write(address, {reinterpret_cast<const uint8_t*>(&value), sizeof value});
    });
    return written;
}

}  // namespace perfregion
