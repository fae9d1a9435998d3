// A compiler makes the body of a parallel region or a task a function, and hands that to the runtime, which
// calls it on the threads of the team. We hand over a hook of it instead. OMPT would not do: libgomp has
// none, and libomp tells of a worker's end only when the next region wakes it.
#include <array>
#include <utility>

#include "preload/adapters/parallel_regions.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"

namespace perfregion {
namespace openmp {
namespace {

using Word = uintptr_t;

enum class BodyIs { first, third, sixth };

struct Entry {
    Word original;
    BodyIs argument;
    const char* prefix;  // of the region's name
};

// A process may have several runtimes, as Python's wheels bring their own. Each entry point takes one.
constexpr size_t kMaxEntries = 128;
Entry entries[kMaxEntries];

// These take every argument register and end in a jump, so arguments on the stack stay where they are.
#if defined(__x86_64__)
#define PERFREGION_MORE_WORDS(type) type d, type e, type f
#else
#define PERFREGION_MORE_WORDS(type) type d, type e, type f, type g, type h
#endif

template <size_t N>
Word forward(Word a, Word b, Word c, PERFREGION_MORE_WORDS(Word)) {
    const Entry& entry = entries[N];
    const BodyIs argument = entry.argument;
    const Word body = hooked_body(argument == BodyIs::first   ? a
                                  : argument == BodyIs::third ? c
                                                              : f,
                                  entry.prefix);
    a = argument == BodyIs::first ? body : a;
    c = argument == BodyIs::third ? body : c;
    f = argument == BodyIs::sixth ? body : f;
    return reinterpret_cast<Word (*)(Word, ...)>(entry.original)(a, b, c, PERFREGION_MORE_WORDS());
}

constexpr auto kForwarders = []<size_t... N>(std::index_sequence<N...>) { return std::array{forward<N>...}; }
(std::make_index_sequence<kMaxEntries>{});

void intercept(Takeover& library, std::string_view name, BodyIs argument, const char* prefix) {
    const Word original = library.original(name);
    if (original == 0) return;
    // A runtime that is loaded again often has its old address.
    Entry* entry = std::ranges::find_if(
        entries, [&](const Entry& known) { return known.original == 0 || known.original == original; });
    if (entry == std::end(entries)) return library.fail("the process has loaded too many OpenMP runtimes");
    *entry = {original, argument, prefix};
    library.intercept(name, reinterpret_cast<Word>(kForwarders[entry - entries]));
}

void take_over(Takeover& library) {
    if (const char* obstacle = prepare_parallel_regions()) return library.fail(obstacle);
    intercept(library, "__kmpc_fork_call", BodyIs::third, "omp:");
    for (const char* kind : {"", "_sections", "_reductions", "_loop_static", "_loop_dynamic", "_loop_guided",
                             "_loop_runtime", "_loop_nonmonotonic_dynamic", "_loop_nonmonotonic_guided",
                             "_loop_nonmonotonic_runtime", "_loop_maybe_nonmonotonic_runtime"})
        intercept(library, Text<64>("GOMP_parallel", kind).view(), BodyIs::first, "omp:");
    // Tasks also run at the closing barrier, after the body has returned, where they would be in no region.
    intercept(library, "__kmpc_omp_task_alloc", BodyIs::sixth, "omp-task:");
    for (const char* name : {"GOMP_task", "GOMP_taskloop", "GOMP_taskloop_ull"})
        intercept(library, name, BodyIs::first, "omp-task:");
}

constexpr std::string_view kSigns[] = {"GOMP_parallel", "__kmpc_fork_call"};

}  // namespace
}  // namespace openmp

constinit const Tool openmp_tool{"OpenMP", openmp::kSigns,
                                 [](const Settings& settings) { return settings.openmp; }, openmp::take_over};

}  // namespace perfregion
