#include "preload/patching/targets.hpp"

#include "common/arch/hooks/patch_native.hpp"
#include "preload/patching/got.hpp"
#include "preload/patching/inventory.hpp"
#include "preload/sites/hooks.hpp"

namespace perfregion {
namespace {

using patching::Method;

constexpr size_t kCodeAlignment = 16;
constexpr const char* kForbidden =
    "the system does not let this process change its code (mprotect is refused)";
constexpr const char* kOutOfReach = "there is no free memory within a jump of it";

// Calls visit(span) with the targets of each function.
template <class Visit>
void for_each_function(std::span<Target> targets, Visit visit) {
    while (!targets.empty()) {
        const size_t count = targets.size() > 1 &&
                                     targets[1].function.address == targets[0].function.address &&
                                     targets[1].function.is_ifunc == targets[0].function.is_ifunc
                                 ? 2
                                 : 1;
        std::span<Target> live = targets.first(count);
        targets = targets.subspan(count);
        if (live.back().is_refused()) live = live.first(count - 1);
        if (!live.empty() && live.front().is_refused()) live = live.subspan(1);
        if (!live.empty()) visit(live);
    }
}

void refuse_all(std::span<Target> targets, const char* reason) {
    for (Target& target : targets) {
        if (!target.is_refused()) target.refuse(reason);
    }
}

arch::Bytes first_bytes(const Loaded& loaded, const Target& target) {
    return {reinterpret_cast<const uint8_t*>(loaded.bias + target.function.address), target.displaced};
}

// Emits the displaced code, then a thunk for each target that leads to what came before it.
template <class HookOf>
bool emit_function(arch::Emitter& out, const Loaded& loaded, std::span<Target> targets, HookOf hook_of) {
    out.align(kCodeAlignment);
    uintptr_t original = targets[0].bound_to;
    bool reaches = true;
    if (targets[0].method == Method::entry) {
        original = out.here();
        reaches = native::emit_displaced(out, first_bytes(loaded, targets[0]), targets[0].bound_to);
    }
    for (Target& target : targets) {
        out.align(kCodeAlignment);
        target.thunk = out.here();
        Hook* hook = hook_of(target);
        native::emit_thunk(out, reinterpret_cast<uintptr_t>(hook),
                           reinterpret_cast<uintptr_t>(perfregion_hook_entry));
        if (hook == nullptr) {
            target.thunk = original;
            continue;
        }
        hook->original = original;
        hook->ops_type = target.ops_type;
        original = target.thunk;
    }
    return reaches;
}

void check_in_memory(const Loaded& loaded, const symbols::Object& object, std::span<Target> targets) {
    const symbols::Function& function = targets[0].function;
    const uintptr_t address = loaded.bias + function.address;
    const Elf64_Phdr* segment = loaded.segment_at(address);
    if (segment == nullptr || (segment->p_flags & PF_X) == 0)
        return refuse_all(targets, "it is not in executable memory");
    if (!std::ranges::equal(first_bytes(loaded, targets[0]),
                            object.bytes(function.address, targets[0].displaced)))
        return refuse_all(targets, "it begins with a breakpoint or another tool's patch");
    const uintptr_t bound_to = function.is_ifunc ? native::resolve_ifunc(address) : address;
    if (bound_to == 0) return refuse_all(targets, "its resolver chooses no function");
    for (Target& target : targets) target.bound_to = bound_to;
}

void patch_entries(const Loaded& loaded, std::span<Target> all) {
    OldEditor editor(loaded);
    for_each_function(all, [&](std::span<Target> targets) {
        if (targets[0].method != Method::entry) return;
        uint8_t patch[native::kPatchSize];
        arch::Emitter out(patch, targets[0].bound_to);
        if (!native::emit_patch(out, targets.back().thunk)) return refuse_all(targets, kOutOfReach);
        if (!editor.write(targets[0].bound_to, patch)) refuse_all(targets, kForbidden);
    });
}

}  // namespace

void patch_targets(const Loaded& loaded, const symbols::Object& object, std::span<const Loaded> all,
                   std::span<Target> targets, const char* names) {
    for_each_function(targets, [&](std::span<Target> some) { check_in_memory(loaded, object, some); });
    arch::Emitter measure({}, 0);
    for_each_function(targets, [&](std::span<Target> some) {
        emit_function(measure, loaded, some, [](const Target&) -> Hook* { return nullptr; });
    });
    if (measure.size() == 0) return;

    const std::span<uint8_t> memory = map_near(loaded, measure.size());
    if (memory.empty()) return refuse_all(targets, kOutOfReach);
    const uint8_t mark = 1;
    if (!OldEditor(loaded).write(loaded.mark_address(), {&mark, 1}))
        return unmap(memory), refuse_all(targets, kForbidden);
    keep_thunks(loaded, memory);

    arch::Emitter out(memory, reinterpret_cast<uintptr_t>(memory.data()));
    const auto hook_of = [&](Target& target) {
        Hook* hook = hook_for(loaded, target.origin, names + target.name_at);
        if (hook == nullptr)
            target.refuse("there are too many hooks: the limits are 32 laps and 65532 in all");
        return hook;
    };
    static_assert(kMaxLaps == 32 && kMaxHooks == 65534);
    for_each_function(targets, [&](std::span<Target> some) {
        if (!emit_function(out, loaded, some, hook_of)) refuse_all(some, kOutOfReach);
    });
    if (!seal(memory)) return refuse_all(targets, kForbidden);

    patch_entries(loaded, targets);
    for_each_function(targets, [&](std::span<Target> some) {
        if (some[0].method == Method::got &&
            !redirect(loaded, all, {some[0].function.address, some[0].bound_to, some.back().thunk}))
            refuse_all(some, kForbidden);
    });
}

}  // namespace perfregion
