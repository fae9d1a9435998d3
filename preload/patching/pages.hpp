// Memory for hooks, which a forked child keeps, and write access to the memory of an object.
#pragma once
#include <string_view>

#include "preload/patching/loaded.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion {

// Writable memory that lasts for ever. Empty on failure.
std::span<uint8_t> map_anywhere(size_t size);
// Writable memory within a jump of the object, and never where its heap would grow. Empty on failure.
std::span<uint8_t> map_near(const Loaded& object, size_t size);
// Makes it executable instead.
bool seal(std::span<uint8_t> code);
void unmap(std::span<uint8_t> code);

// Opens an object's read-only segments as they are written to, and closes them at its end.
class OldEditor {
public:
    explicit OldEditor(const Loaded& object) : object_(object) {}
    OldEditor(const OldEditor&) = delete;
    OldEditor& operator=(const OldEditor&) = delete;
    ~OldEditor();

    // Up to 8 bytes, in one store where they lie in one word. Fails if the system forbids it.
    bool write(uintptr_t address, std::span<const uint8_t> bytes);
    template <class T>
    bool set(const T& place, T value) {
        return write(reinterpret_cast<uintptr_t>(&place),
                     {reinterpret_cast<const uint8_t*>(&value), sizeof value});
    }

private:
    struct Opened {
        symbols::Range pages;
        int protection;
    };
    bool open(uintptr_t address);

    const Loaded& object_;
    Opened opened_[8];
    size_t count_ = 0;
};

}  // namespace perfregion
