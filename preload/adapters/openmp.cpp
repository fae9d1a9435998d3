// A compiler makes the body of a parallel region or a task a function, and hands that to the runtime, which
// calls it on the threads of the team. We hand over a hook of it instead. OMPT would not do: libgomp has
// none, and libomp tells of a worker's end only when the next region wakes it.
#include "preload/adapters/parallel_regions.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"
#include "preload/objects/loaded.hpp"
#include "preload/patching/thunk.hpp"

namespace perfregion {
namespace openmp {
namespace {

template <size_t Index>
void hook_region(uint64_t* arguments) {
    arguments[Index] = hooked_body(arguments[Index], "omp:");
}

bool is_libomps_own(uintptr_t body) {
    const LoadedObject* object = object_at(body);
    return object != nullptr && object->dynamic().find("__kmpc_fork_call") != nullptr;
}

// libomp starts its team of hidden helpers this way too, but unlike a compiler it gives no source location.
void hook_region_of_libomp(uint64_t* arguments) {
    if (arguments[0] != 0 || !is_libomps_own(arguments[2])) hook_region<2>(arguments);
}

template <size_t Index>
void hook_task(uint64_t* arguments) {
    arguments[Index] = hooked_body(arguments[Index], "omp-task:");
}

// Through a hook, which leaves all other arguments as they are. A process may have several runtimes, as
// Python's wheels bring their own, so each gets its own hooks.
void intercept(Takeover& library, std::string_view name, void (*edit)(uint64_t*)) {
    Hook hook{};
    hook.original = library.original(name);
    hook.heard_up_to = Muting::never;
    hook.edit = edit;
    if (hook.original == 0) return;
    const uintptr_t thunk = new_thunk(hook);
    thunk != 0 ? library.intercept(name, thunk) : library.fail(kNoThunk);
}

void take_over(Takeover& library) {
    if (const char* obstacle = prepare_parallel_regions()) return library.fail(obstacle);
    for (const char* name : {"__kmpc_fork_call", "__kmpc_fork_call_if"})
        intercept(library, name, hook_region_of_libomp);
    for (const char* kind : {"", "_sections", "_reductions", "_loop_static", "_loop_dynamic", "_loop_guided",
                             "_loop_runtime", "_loop_nonmonotonic_dynamic", "_loop_nonmonotonic_guided",
                             "_loop_nonmonotonic_runtime", "_loop_maybe_nonmonotonic_runtime"})
        intercept(library, Text<64>("GOMP_parallel", kind).view(), hook_region<0>);
    // Tasks also run at the closing barrier, after the body has returned, where they would be in no region.
    intercept(library, "__kmpc_omp_task_alloc", hook_task<5>);
    for (const char* name : {"GOMP_task", "GOMP_taskloop", "GOMP_taskloop_ull"})
        intercept(library, name, hook_task<0>);
}

constexpr std::string_view kSigns[] = {"GOMP_parallel", "__kmpc_fork_call"};

}  // namespace
}  // namespace openmp

constinit const Tool openmp_tool{"OpenMP", openmp::kSigns,
                                 [](const Settings& settings) { return settings.openmp; }, openmp::take_over};

}  // namespace perfregion
