#include "preload/patching/install.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "preload/patching/apply.hpp"
#include "preload/patching/inventory.hpp"
#include "preload/patching/own_work.hpp"
#include "preload/patching/patterns.hpp"
#include "preload/planning/cache.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/support/memory.hpp"
#include "preload/threads/fork.hpp"

namespace perfregion {
namespace {

// Objects up to this one have been seen to.
uint64_t hooked_generation;
// Of the process that began to hook: a forked child may have inherited the loader's lock in a locked state.
long first_pid;

// An object that waits for its hooks.
struct Waiting {
    const LoadedObject* object;
    std::optional<uint64_t> key;
    bool is_asked_for;
    bool avoids_cache;
};

void begin_request(Request& request) {
    for (const Option option : layout::kOptions) request.add(setup.settings.rules.list(option));
    for (const Pattern& pattern : patterns()) pattern.add_to(request);
    request.add("");
}

void refuse_object(const LoadedObject& object, std::string_view reason) {
    Path path;
    object.find_path(path);
    note_warning("refused", Problem("nothing in ", in_quotes(path.view()), " is hooked: ", reason));
}

void note_warnings_of(const plan::FilePlan& plan) {
    for (const plan::Warning& warning : plan[plan.warnings])
        note_warning(plan.text(warning.kind), Problem(plan.text(warning.message)));
}

// Returns true if the patterns have changed, so that the plans of later objects are out of date.
bool follow(const plan::FilePlan& plan, const LoadedObject& object) {
    const Lock::Held held(process->patching_lock);
    if (is_patched(object)) return false;
    if (!is_planned_for(plan, object)) {
        refuse_object(object, "the file has changed since it was loaded");
        return false;
    }
    const bool changed = note_matches(plan);
    note_warnings_of(plan);
    apply(plan, object);
    return changed;
}

// Adds those that no process has planned for. Returns how many of `objects` the request covers.
size_t ask_for_new_files(std::span<Waiting> objects, Request& request) {
    const uint64_t request_key = cache_key(request);
    for (Waiting& waiting : objects) {
        waiting.key = cache_key(request_key, *waiting.object);
        Plans cached;
        waiting.is_asked_for =
            !waiting.key || waiting.avoids_cache || find_cached(*waiting.key, cached) == nullptr;
        if (waiting.is_asked_for && !request.add_file(*waiting.object)) return &waiting - objects.data();
    }
    return objects.size();
}

// Returns how many of `objects` it has seen to.
size_t hook_some(std::span<Waiting> objects) {
    Request request(plan::kHooks);
    begin_request(request);
    objects = objects.first(ask_for_new_files(objects, request));
    Plans answer;
    const char* failure =
        std::ranges::any_of(objects, &Waiting::is_asked_for) ? request.send(answer) : nullptr;
    for (Waiting& waiting : objects) {
        Plans cached;
        const plan::FilePlan* plan = waiting.is_asked_for ? answer.next() : find_cached(*waiting.key, cached);
        // The launcher removes the cache when it ends, and a daemon outlives that.
        waiting.avoids_cache = plan == nullptr && !waiting.is_asked_for;
        if (waiting.avoids_cache) return &waiting - objects.data();
        if (plan == nullptr) {
            refuse_object(*waiting.object, failure != nullptr ? failure : "the planner's answer is damaged");
            continue;
        }
        if (waiting.is_asked_for) {
            if (waiting.key) add_to_cache(*waiting.key, *plan);
            Path path;
            waiting.object->find_path(path);
            note_searched(path.view());
        }
        if (follow(*plan, *waiting.object)) return &waiting + 1 - objects.data();
    }
    return objects.size();
}

void hook_objects_after(uint64_t generation) {
    const std::span all = loaded_objects();
    Arena arena{};
    std::span waiting(arena.make_array<Waiting>(all.size()), 0);
    if (waiting.data() == nullptr) return;
    {
        const Lock::Held held(process->patching_lock);
        release_unloaded();
    }
    for (const LoadedObject* object : all) {
        if (object->generation <= generation || object->is_ours || is_patched(*object)) continue;
        waiting = {waiting.data(), waiting.size() + 1};
        waiting.back().object = object;
    }
    while (!waiting.empty()) waiting = waiting.subspan(hook_some(waiting));
    arena.release();
}

void explain_unmatched() {
    Request request(plan::kExplain);
    bool any = false;
    for (const Pattern& pattern : patterns()) {
        if (pattern.has_matched || manifest_has_matched(pattern.text)) continue;
        pattern.add_to(request);
        any = true;
    }
    if (!any) return;
    request.add("");
    request.add_file(*loaded_objects().front());
    for (const LoadedObject* object = latest_object(); object != nullptr; object = object->earlier) {
        if (!object->is_ours && !object->is_program()) request.add_file(*object);
    }
    Plans answer;
    const char* why_not = nullptr;
    // If there is no planner, each object has had its warning.
    if (const plan::FilePlan* plan = ask_once(request, std::nullopt, answer, why_not))
        note_warnings_of(*plan);
}

void prepare() {
    first_pid = sys::call(SYS_getpid);
    keep_patterns(setup.settings);
    prepare_planner();
    if (loaded_objects().front()->dynamic().find("__gmon_start__") != nullptr) {
        note_warning("partly-hooked",
                     Problem("libraries loaded later by dlopen are not hooked, since the program has its "
                             "own __gmon_start__: build it without -pg"));
    }
}

}  // namespace

bool hooks_are_wanted() {
    static enum : uint8_t { unknown, no, yes } wanted = unknown;
    if (wanted == unknown && environ != nullptr) {
        const auto is_set = [](const char* name) { return !environment_value(name).empty(); };
        wanted = is_set(variable::kFunction) || is_set(variable::kLap) || is_set(variable::kLoop) ? yes : no;
    }
    return wanted == yes;
}

void name_objects_never_hooked() {
    if (first_pid == 0 || first_pid != sys::call(SYS_getpid) || thread_muting == Muting::all) return;
    run_own_work([] {
        refresh_objects();
        for (const LoadedObject* object = latest_object(); object != nullptr; object = object->earlier) {
            if (object->generation > hooked_generation)
                refuse_object(*object, "it did not announce its loading: link it without -nostartfiles");
        }
    });
}

void explain_unmatched_patterns() {
    if (!std::ranges::all_of(patterns(), &Pattern::has_matched)) run_own_work([] { explain_unmatched(); });
}

void hook_new_objects() {
    const uint64_t generation = objects_generation();
    const uint64_t before = hooked_generation;
    if (before == generation) return;
    const ForksDelayed forks_delayed;
    run_own_work([before] {
        if (before == 0) prepare();
        hook_objects_after(before);
    });
    hooked_generation = generation;
}

}  // namespace perfregion
