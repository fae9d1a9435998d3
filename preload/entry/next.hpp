#pragma once
#include <dlfcn.h>

#define PERFREGION_EXPORT [[gnu::visibility("default")]]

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
    bool is_found() const { return address_ != nullptr; }

private:
    const char* name_;
    Function* address_ = nullptr;
};

}  // namespace perfregion
