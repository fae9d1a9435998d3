#include "preload/adapters/papi_low_level.hpp"

#include <pthread.h>

#include "common/base/strings.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion {
namespace {

int (*papi_library_init)(int version);
int (*papi_thread_init)(unsigned long (*thread_id)());

bool imports_low_level(const LoadedObject* object) {
    const elf::Dynamic dynamic = object->dynamic();
    return std::ranges::any_of(dynamic.symbols(), [&](const Elf64_Sym& symbol) {
        if (symbol.st_shndx != SHN_UNDEF) return false;
        std::string_view name = dynamic.name_of(symbol);
        const std::string_view family = take_field(name, '_');
        return (equal_ignoring_case(family, "papi") || equal_ignoring_case(family, "papif")) &&
               !equal_ignoring_case(take_field(name, '_'), "hl");
    });
}

// It takes only its own major and minor version, and refuses any other before it does anything.
bool initialise_in_any_version(int (*library_init)(int)) {
    constexpr int kWrongVersion = -1;
    int result = kWrongVersion;
    for (int tried = 0; tried < 32 * 16 && result == kWrongVersion; ++tried)
        result = library_init((tried / 16) << 24 | (tried % 16) << 16);
    return result > 0;
}

}  // namespace

void find_papi_low_level(const Takeover& library) {
    papi_library_init = reinterpret_cast<decltype(papi_library_init)>(library.original("PAPI_library_init"));
    papi_thread_init = reinterpret_cast<decltype(papi_thread_init)>(library.original("PAPI_thread_init"));
}

void initialise_papi_low_level() {
    // Not our own lock, which blocks signals: this runs PAPI's code, which loads libraries.
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (__atomic_load_n(&papi_library_init, __ATOMIC_ACQUIRE) == nullptr) return;
    const Muted muted(Muting::hooks);
    run_uncounted([] {
        pthread_mutex_lock(&mutex);
        if (papi_library_init != nullptr && papi_thread_init != nullptr &&
            std::ranges::any_of(loaded_objects(), imports_low_level) &&
            initialise_in_any_version(papi_library_init)) {
            papi_thread_init([] { return static_cast<unsigned long>(sys::call(SYS_gettid)); });
        }
        __atomic_store_n(&papi_library_init, nullptr, __ATOMIC_RELEASE);
        pthread_mutex_unlock(&mutex);
    });
}

}  // namespace perfregion
