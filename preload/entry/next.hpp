#pragma once
#include <dlfcn.h>

#define PERFREGION_EXPORT [[gnu::visibility("default")]]

// Defines one of libc's functions by its symbol, since libc's headers may declare it in another way.
#define PERFREGION_STAND_IN(result, name, ...)                                     \
    PERFREGION_EXPORT result stand_in_for_##name(__VA_ARGS__) noexcept asm(#name); \
    result stand_in_for_##name(__VA_ARGS__) noexcept

namespace perfregion {

// The definition that an export of ours stands in front of.
template <class Function>
class Next {
public:
    explicit constexpr Next(const char* name) : name_(name) {}
    Function* find() {
        if (address_ == nullptr) address_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
        return address_;
    }
    void find_version(const char* version) {
        address_ = reinterpret_cast<Function*>(dlvsym(RTLD_NEXT, name_, version));
    }
    bool is_found() const { return address_ != nullptr; }

private:
    const char* name_;
    Function* address_ = nullptr;
};

}  // namespace perfregion
