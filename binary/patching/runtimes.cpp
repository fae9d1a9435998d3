#include "binary/patching/runtimes.hpp"

#include <unordered_map>

#include "binary/patching/name_lists.hpp"

namespace perfregion::binary {
namespace {

constexpr Runtime kRuntimes[] = {
    {"V8", "libnode.so* libv8*", "_ZN2v87Isolate3NewERKNS0_12CreateParamsE Builtins_JSEntry ChromeMain",
     "_ZN2v8* _ZNK2v8*"},
    {"SpiderMonkey", "libmozjs* libxul.so", "_Z13JS_NewContextjP9JSRuntime"},
    {"JavaScriptCore", "libjavascriptcore*", "JSGlobalContextCreate"},
    {"the JVM", "libjvm.so libj9*", "JVM_IHashCode"},
    {"GraalVM's native image", "", "graal_create_isolate __svm_code_section"},
    {".NET", "libcoreclr.so libclrjit.so", "coreclr_initialize RhpNewFast DotNetRuntimeDebugHeader"},
    {"Mono", "libmonosgen* libmonoboehm*", "mono_jit_init mono_aot_file_info"},
    {"Erlang", "beam.smp", "erl_start"},
    {"LuaJIT", "luajit* libluajit*", "luaJIT_setmode", "", "lj_* lua_* luaL_* luaJIT_* luaopen_*"},
    {"OCaml", "", "caml_start_program caml_call_gc caml_plugin_header"},
    {"GHC", "libHS*", "hs_init stg_returnToStackTop", "stg_upd_frame_info"},
    {"D", "libdruntime* libgdruntime* libphobos2* libgphobos*", "_Dmain _d_run_main", "_d_dso_registry"},
    {"Julia", "libjulia*", "jl_gc_collect ijl_gc_collect jl_system_image_data"},
    {"SBCL", "sbcl libsbcl*", "call_into_lisp"},
    {"Chez Scheme", "", "Sscheme_init racket_boot"},
    {"Ruby's YJIT", "", "rb_yjit_init rb_yjit_enabled_p rb_yjit_compile_iseq"},
    {"PyPy", "libpypy*", "rpython_startup_code pypy_main_startup"},
    {"Dart", "libflutter*", "Dart_Initialize"},
};

// One pass over the symbols, of which a file may have a million.
std::vector<bool> runtimes_shown_by_symbols(const Object& object) {
    std::unordered_map<std::string_view, size_t> by_symbol;
    for (size_t i = 0; i < std::size(kRuntimes); ++i) {
        for (std::string_view rest = kRuntimes[i].defines; !rest.empty();)
            by_symbol.emplace(take_field(rest, ' '), i);
    }
    std::vector<bool> shown(std::size(kRuntimes));
    const auto note_definition = [&](std::string_view name) {
        if (const auto known = by_symbol.find(name); known != by_symbol.end()) shown[known->second] = true;
    };
    for (const Symbol& symbol : object.symbols()) {
        if (!symbol.is_exported) note_definition(symbol.text);
    }
    for (const Elf64_Sym& symbol : object.dynamic().symbols()) {
        const std::string_view name = object.dynamic().name_of(symbol);
        if (symbol.st_shndx != SHN_UNDEF) {
            note_definition(name);
            continue;
        }
        for (size_t i = 0; i < shown.size(); ++i) shown[i] = shown[i] || lists(kRuntimes[i].imports, name);
    }
    return shown;
}

}  // namespace

RuntimeCheck::RuntimeCheck(const Object& object) {
    const std::vector<bool> shown = runtimes_shown_by_symbols(object);
    for (size_t i = 0; i < shown.size(); ++i) {
        const Runtime& runtime = kRuntimes[i];
        const bool is_named =
            lists(runtime.files, object.file_name()) || lists(runtime.files, object.dynamic().soname());
        if (is_named || shown[i]) found_.push_back({runtime.name, is_named ? "" : runtime.functions});
    }
}

std::string_view RuntimeCheck::runtime_of(const Function& function) const {
    for (const Found& runtime : found_) {
        const auto is_listed = [&](const Symbol& symbol) { return lists(runtime.functions, symbol.name()); };
        if (runtime.functions.empty() || std::ranges::any_of(function.symbols, is_listed))
            return runtime.name;
    }
    return {};
}

}  // namespace perfregion::binary
