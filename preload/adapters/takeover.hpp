// Points a tool's own dynamic symbols at our functions. Exporting those names instead would tell a program
// that looks for them that the tool is there when it is not.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "preload/adapters/dynamic_symbols.hpp"
#include "preload/patching/loaded.hpp"

namespace perfregion {

class Takeover {
public:
    Takeover(const DynamicSymbols& symbols, const Loaded& library, std::span<const Loaded> all)
        : symbols_(symbols), library_(library), all_(all) {}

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

    void fail(const char* reason) { failure_ = reason; }
    const char* failure() const { return failure_; }

private:
    const DynamicSymbols& symbols_;
    const Loaded& library_;
    std::span<const Loaded> all_;
    const char* failure_ = nullptr;
};

// For an object that the loader has relocated, given an address in it.
void take_over_tool_at(void* address);
// For those that came with the program, in case they gave no notice.
void take_over_loaded_tools();

}  // namespace perfregion
