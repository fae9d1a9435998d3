// A compiler makes a parallel region's body a function, and hands that to the runtime, which calls it on each
// thread of the team. We hand over a hook of it instead. OMPT would not do: libgomp has none, and libomp
// tells of a worker's end only when the next region wakes it.
#include <array>
#include <utility>

#include "preload/adapters/parallel_regions.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"

namespace perfregion {
namespace openmp {
namespace {

using Word = uintptr_t;

struct Entry {
    Word original;
    bool body_is_third;
};

// A process may have several runtimes, as Python's wheels bring their own. Each entry point takes one.
constexpr size_t kMaxEntries = 96;
Entry entries[kMaxEntries];

// These take every argument register and end in a jump, so arguments on the stack stay where they are.
#if defined(__x86_64__)
#define PERFREGION_MORE_WORDS(type) type d, type e, type f
#else
#define PERFREGION_MORE_WORDS(type) type d, type e, type f, type g, type h
#endif

template <size_t N>
Word forward(Word a, Word b, Word c, PERFREGION_MORE_WORDS(Word)) {
    if (entries[N].body_is_third) {
        c = hooked_body(c);
    } else {
        a = hooked_body(a);
    }
    return reinterpret_cast<Word (*)(Word, ...)>(entries[N].original)(a, b, c, PERFREGION_MORE_WORDS());
}

constexpr auto kForwarders = []<size_t... N>(std::index_sequence<N...>) { return std::array{forward<N>...}; }
(std::make_index_sequence<kMaxEntries>{});

void intercept(Takeover& library, std::string_view name, bool body_is_third) {
    const Word original = library.original(name);
    if (original == 0) return;
    // A runtime that is loaded again often has its old address.
    Entry* entry = std::ranges::find_if(
        entries, [&](const Entry& known) { return known.original == 0 || known.original == original; });
    if (entry == std::end(entries)) return library.fail("the process has loaded too many OpenMP runtimes");
    *entry = {original, body_is_third};
    library.intercept(name, reinterpret_cast<Word>(kForwarders[entry - entries]));
}

void take_over(Takeover& library) {
    if (const char* obstacle = prepare_parallel_regions()) return library.fail(obstacle);
    intercept(library, "__kmpc_fork_call", true);
    for (const char* kind : {"", "_sections", "_reductions", "_loop_static", "_loop_dynamic", "_loop_guided",
                             "_loop_runtime", "_loop_nonmonotonic_dynamic", "_loop_nonmonotonic_guided",
                             "_loop_nonmonotonic_runtime", "_loop_maybe_nonmonotonic_runtime"})
        intercept(library, Text<64>("GOMP_parallel", kind).view(), false);
}

constexpr std::string_view kSigns[] = {"GOMP_parallel", "__kmpc_fork_call"};

}  // namespace
}  // namespace openmp

constinit const Tool openmp_tool{"OpenMP", openmp::kSigns,
                                 [](const Settings& settings) { return settings.openmp; }, openmp::take_over};

}  // namespace perfregion
