#include "common/symbols/libraries.hpp"

#include <dlfcn.h>

#include <optional>

namespace perfregion::symbols {
namespace {

class Binder {
public:
    explicit Binder(const char* library) : handle_(dlopen(library, RTLD_NOW | RTLD_LOCAL)) {}

    template <class Function>
    void bind(Function& function, const char* name) {
        function = handle_ == nullptr ? nullptr : reinterpret_cast<Function>(dlsym(handle_, name));
        if (function != nullptr) return;
        is_complete_ = false;
        dlerror();  // or the program would find our error
    }
    bool is_complete() const { return is_complete_; }

private:
    void* handle_;
    bool is_complete_ = true;
};

}  // namespace

#define PERFREGION_BIND(name) binder.bind(functions.name, #name);

const Libelf* libelf() {
    static constinit Libelf functions{};
    static constinit std::optional<bool> usable;
    if (!usable) {
        Binder binder("libelf.so.1");
        PERFREGION_LIBELF(PERFREGION_BIND)
        usable = binder.is_complete() && functions.elf_version(EV_CURRENT) != EV_NONE;
    }
    return *usable ? &functions : nullptr;
}

const Libdw* libdw() {
    static constinit Libdw functions{};
    static constinit std::optional<bool> usable;
    if (!usable) {
        Binder binder("libdw.so.1");
        PERFREGION_LIBDW(PERFREGION_BIND)
        usable = binder.is_complete();
    }
    return *usable ? &functions : nullptr;
}

CxaDemangle cxa_demangle() {
    static constinit std::optional<CxaDemangle> function;
    if (!function) Binder("libstdc++.so.6").bind(function.emplace(), "__cxa_demangle");
    return *function;
}

}  // namespace perfregion::symbols
