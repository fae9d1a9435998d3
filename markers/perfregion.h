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
    /* For bindings: a name for begin and end, from text that need not end in NUL. It is good for as long as
     * the text is unchanged. `traits` are a sum of the constants below. */
    const char* (*name)(const char* text, uint64_t length, uint32_t traits);
    /* For Fortran: the markers, on text whose blanks at the end are not part of the name. */
    void (*begin_padded)(const char* text, uint64_t length);
    void (*end_padded)(const char* text, uint64_t length, uint64_t ops);
};

enum {
    PERFREGION_NAME_SCOPED = 1, /* every begin gets its end, however the stack moves in between */
    PERFREGION_NAME_LASTING = 2 /* the library copies the text, so the name is good for ever */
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
    return library && library->size >= 4 * sizeof(uint64_t) ? library->last(region, event, value) : -1;
}

/* perfregion_keep(value) makes the compiler compute `value`, and finish all stores, at this point. It works
 * on a copy that it claims to change: a mere input could stay an address, or an expression, and cost nothing.
 */
#if !defined(__OPTIMIZE__)
#define PERFREGION_TOUCH(copy) __asm__ __volatile__("" : "+m"(copy) : : "memory")
#elif defined(__clang__)
#define PERFREGION_TOUCH(copy) __asm__ __volatile__("" : "+r,m"(copy) : : "memory")
#else
#define PERFREGION_TOUCH(copy) __asm__ __volatile__("" : "+g"(copy) : : "memory")
#endif

#if !defined(__GNUC__)
#define perfregion_keep(...) ((void)(__VA_ARGS__))
#elif !defined(__cplusplus)
#define perfregion_keep(...)                                                       \
    do {                                                                           \
        __typeof__((void)0, (__VA_ARGS__)) perfregion_copy = (__VA_ARGS__);        \
        if (__builtin_classify_type(perfregion_copy) < 12) { /* not a structure */ \
            PERFREGION_TOUCH(perfregion_copy);                                     \
        } else {                                                                   \
            __asm__ __volatile__("" : : "m"(perfregion_copy) : "memory");          \
        }                                                                          \
    } while (0)
#else
extern "C++" {
template <class T>
struct perfregion_kind {
    enum { size = __is_class(T) || __is_union(T) ? 2 : 1 };
};
template <class T>
PERFREGION_INLINE void perfregion_keep_value(T copy, char (*)[perfregion_kind<T>::size]) {
    PERFREGION_TOUCH(copy);
}
/* An object is not copied: it has to be complete in memory. */
template <class T>
PERFREGION_INLINE void perfregion_keep_value(const T& object, const void*) {
    __asm__ __volatile__("" : : "m"(object) : "memory");
}
}
#define perfregion_keep(...) perfregion_keep_value((__VA_ARGS__), static_cast<char(*)[1]>(nullptr))
#endif

#ifdef __cplusplus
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
