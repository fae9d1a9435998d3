// Points a tool's own dynamic symbols at our functions. Exporting those names instead would tell a program
// that looks for them that the tool is there when it is not.
#pragma once
#include <cstdint>
#include <string_view>

#include "preload/objects/loaded.hpp"
#include "preload/patching/redirect.hpp"

namespace perfregion {

class Takeover {
public:
    explicit Takeover(const LoadedObject& library) : library_(library), dynamic_(library.dynamic()) {}

    // 0 if the library has no such function, or if it is ours already.
    uintptr_t original(std::string_view name) const;
    // These do nothing then. The first is for a function that stands in front of this library's,
    void intercept(std::string_view name, uintptr_t ours);
    // and the second for one that is the same whichever library a call was meant for.
    void replace(std::string_view name, uintptr_t ours);
    template <class Function>
    void replace(std::string_view name, Function* ours) {
        replace(name, reinterpret_cast<uintptr_t>(ours));
    }

    // Carries them out.
    void finish();

    void fail(const char* reason) { failure_ = reason; }
    const char* failure() const { return failure_; }

private:
    const LoadedObject& library_;
    elf::Dynamic dynamic_;
    Redirection redirections_[64]{};
    size_t count_ = 0;
    const char* failure_ = nullptr;
};

// For when the loader has relocated new objects, and they are refreshed.
void take_over_new_tools();

}  // namespace perfregion
