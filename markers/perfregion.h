/* perfregion: what the hardware did inside one region of your program.
 *
 *     region_begin("probe");
 *     region_keep(probe(table, key));
 *     region_end("probe");
 *
 * Link nothing. A marker is three instructions until `perfregion run` preloads the library.
 * -DPERFREGION_DISABLE removes the markers; -DPERFREGION_NO_SHORT_NAMES leaves only the names that
 * start with perfregion_ or PERFREGION_. */
#ifndef PERFREGION_H
#define PERFREGION_H

#include <stdint.h>

#if defined(__GNUC__)
#define PERFREGION_INLINE static __inline__ __attribute__((always_inline, unused, no_instrument_function))
#else
#define PERFREGION_INLINE static inline
#endif

#ifdef __cplusplus
#define PERFREGION_NULL nullptr
#else
#define PERFREGION_NULL 0
#endif

/* The binary interface: the library exports one of these as `perfregion_abi_v1`. Members are only
 * ever appended, and `size` tells which are there. */
struct perfregion_abi {
    uint64_t size;
    void (*begin)(const char* name);
    void (*end)(const char* name, uint64_t ops);
    int (*last)(const char* region, const char* event, uint64_t* value);
};

#if !defined(PERFREGION_DISABLE) && defined(__GNUC__) && defined(__linux__) && defined(__LP64__) && \
    (defined(__x86_64__) || defined(__aarch64__))

/* In assembly, because under -fno-pie the linker fixes a plain weak symbol to null. Volatile, so that
 * every marker is the same few instructions: the ones that the library calibrates. */
PERFREGION_INLINE const struct perfregion_abi* perfregion_library(void) {
    const struct perfregion_abi* library;
#if defined(__x86_64__)
    __asm__ __volatile__(
        ".weak perfregion_abi_v1\n\t"
        "{movq perfregion_abi_v1@GOTPCREL(%%rip), %0|mov %0, QWORD PTR [rip + perfregion_abi_v1@GOTPCREL]}"
        : "=r"(library)
        :
        : "memory");
#else
    __asm__ __volatile__(
        ".weak perfregion_abi_v1\n\t"
        "adrp %0, :got:perfregion_abi_v1\n\t"
        "ldr %0, [%0, :got_lo12:perfregion_abi_v1]"
        : "=r"(library)
        :
        : "memory");
#endif
    return library;
}

/* The empty statement prevents a tail call, which would put the caller's epilogue inside the region. */
#define PERFREGION_CALL(call)                                                  \
    do {                                                                       \
        const struct perfregion_abi* perfregion_loaded = perfregion_library(); \
        if (__builtin_expect(!!perfregion_loaded, 1)) perfregion_loaded->call; \
        __asm__ __volatile__("" ::: "memory");                                 \
    } while (0)
#else
PERFREGION_INLINE const struct perfregion_abi* perfregion_library(void) { return PERFREGION_NULL; }
#define PERFREGION_CALL(call) ((void)0)
#endif

/* Starts a call of the region `name`: any C string; equal text is the same region. */
PERFREGION_INLINE void perfregion_begin(const char* name) {
    (void)name;
    PERFREGION_CALL(begin(name));
}

/* Ends the open region `name`, and says that this call did `ops` operations. */
PERFREGION_INLINE void perfregion_end_ops(const char* name, uint64_t ops) {
    (void)name, (void)ops;
    PERFREGION_CALL(end(name, ops));
}

/* Ends the open region `name`. The call counts as one operation. */
PERFREGION_INLINE void perfregion_end(const char* name) { perfregion_end_ops(name, 1); }

/* Gives this thread's last finished call of `region`, corrected, and returns 0. `event` is one of the run's,
 * or "time" for nanoseconds. Returns -1 if there is no such call or count, or no library. */
PERFREGION_INLINE int perfregion_last(const char* region, const char* event, uint64_t* value) {
    const struct perfregion_abi* library = perfregion_library();
    return library && library->size >= sizeof *library ? library->last(region, event, value) : -1;
}

/* Makes the compiler compute `value`, and finish all stores, at this point. */
#if defined(__GNUC__) && defined(__clang__)
#define perfregion_keep(...) __asm__ __volatile__("" : : "r,m"((__VA_ARGS__)) : "memory")
#elif defined(__GNUC__)
#define perfregion_keep(...) __asm__ __volatile__("" : : "X"((__VA_ARGS__)) : "memory")
#else
#define perfregion_keep(...) ((void)(__VA_ARGS__))
#endif

#ifdef __cplusplus
namespace {
/* A region that lasts until the end of the block. The name's text must last as long. */
class perfregion_scope {
public:
    __attribute__((always_inline)) explicit perfregion_scope(const char* name) : name_(name) {
        perfregion_begin(name);
    }
    __attribute__((always_inline)) ~perfregion_scope() { perfregion_end(name_); }
    perfregion_scope(const perfregion_scope&) = delete;
    perfregion_scope& operator=(const perfregion_scope&) = delete;

private:
    const char* name_;
};
}  // namespace
#define PERFREGION_JOIN_(a, b) a##b
#define PERFREGION_JOIN(a, b) PERFREGION_JOIN_(a, b)
#define PERFREGION_SCOPE(name) const perfregion_scope PERFREGION_JOIN(perfregion_scope_, __COUNTER__)(name)
#endif

/* Functions, not macros, so that a member called region_begin() still compiles. */
#ifndef PERFREGION_NO_SHORT_NAMES
PERFREGION_INLINE void region_begin(const char* name) { perfregion_begin(name); }
PERFREGION_INLINE void region_end(const char* name) { perfregion_end(name); }
PERFREGION_INLINE void region_end_ops(const char* name, uint64_t ops) { perfregion_end_ops(name, ops); }
PERFREGION_INLINE int region_last(const char* region, const char* event, uint64_t* value) {
    return perfregion_last(region, event, value);
}
#define region_keep(...) perfregion_keep(__VA_ARGS__)
#ifdef __cplusplus
#define REGION_SCOPE(name) PERFREGION_SCOPE(name)
#endif
#endif

#endif
