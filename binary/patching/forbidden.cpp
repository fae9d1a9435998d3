#include "binary/patching/forbidden.hpp"

#include "binary/patching/name_lists.hpp"

namespace perfregion::binary {
namespace {

constexpr const char* kSanitizer = "it is part of a sanitizer's runtime";

// Names are separated by spaces, have no leading underscores, and may end in * for any rest.
struct Rule {
    std::string_view names;
    const char* reason;
    bool only_if_return_is_hooked;
};

constexpr Rule kNames[] = {
    {"setjmp sigsetjmp sigsetjmp_cancel sigjmp_save savectx vfork libc_vfork getcontext clone clone2 clone3",
     "it returns twice", true},
    {"setcontext swapcontext", "it switches to another context", true},
    {"dlopen dlmopen dlsym dlvsym dl_iterate_phdr libc_dlopen_mode backtrace Unwind_* unw_* Ux86_64_* "
     "ULx86_64_* Uaarch64_* ULaarch64_*",
     "it uses its return address", true},
    {"mcount fentry__ cyg_profile_func_* dl_mcount_wrapper*", "it uses its return address", false},
    {"restore_rt kernel_rt_sigreturn start_context startcontext dl_runtime_* dl_tlsdesc_* "
     "x86_indirect_thunk* "
     "x86_return_thunk x86.get_pc_thunk* llvm_retpoline* morestack* rust_probestack",
     "it is not entered by an ordinary call", false},
    {"Builtins_*", "it is one of V8's builtins, whose code V8 copies to another address", false},
    {"asan_* hwasan_* lsan_* msan_* tsan_* ubsan_* sanitizer_* interceptor_* ZN6__asan* ZN8__hwasan* "
     "ZN6__lsan* "
     "ZN6__msan* ZN6__tsan* ZN7__ubsan* ZN11__sanitizer* ZN14__interception*",
     kSanitizer, false},
};

constexpr Rule kFiles[] = {
    {"libperfregion.so*", "it is part of perfregion", false},
    {"libasan.* libhwasan.* liblsan.* libtsan.* libubsan.* libclang_rt.*", kSanitizer, false},
};

}  // namespace

const char* forbidden_object(const Object& object) {
    if (object.is_loader()) return "it is part of the dynamic loader";
    for (const Rule& rule : kFiles) {
        if (lists(rule.names, object.file_name())) return rule.reason;
    }
    if (is_go(object.file())) return "it is in a Go binary, whose runtime moves and walks its own stacks";
    return nullptr;
}

const char* forbidden_name(std::string_view name, bool hooks_return) {
    if (name == "_start") return kEntryPoint;
    name = after_chars(name, name.find_first_not_of('_'));
    for (const Rule& rule : kNames) {
        if ((hooks_return || !rule.only_if_return_is_hooked) && lists(rule.names, name)) return rule.reason;
    }
    return nullptr;
}

}  // namespace perfregion::binary
