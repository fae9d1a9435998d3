#include "preload/patching/apply.hpp"

#include <algorithm>
#include <cstring>

#include "common/arch/hooks/code.hpp"
#include "common/arch/hooks/frames.hpp"
#include "common/base/strings.hpp"
#include "preload/objects/editor.hpp"
#include "preload/patching/code_memory.hpp"
#include "preload/patching/inventory.hpp"
#include "preload/patching/redirect.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/sites/hooks.hpp"
#include "preload/sites/split.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/simulation.hpp"

namespace perfregion {
namespace {

using plan::Method;

constexpr size_t kThunkAlignment = 16;
// A copy of a loop keeps its place in a cache line.
constexpr size_t kLoopAlignment = 64;
constexpr size_t kMostWarnings = 20;
constexpr const char* kForbidden =
    "the system does not let this process change its code (mprotect is refused)";
constexpr const char* kOutOfReach = "there is no free memory within a jump of it";
constexpr const char* kTooMany = "there are too many hooks: the limits are 32 laps and 65530 in all";
static_assert(kMaxLaps == 32 && kMaxHooks - kOrigins == 65530);

constexpr bool fits_in_bits(int64_t value, unsigned bits) { return value >> (bits - 1) == value >> 63; }

// `code` is to run at `address`. False if the target is out of reach.
bool fill_in(uint8_t* code, uintptr_t address, const plan::Fixup& fixup, uintptr_t target) {
    const auto distance = static_cast<int64_t>(target - (address + fixup.at));
    auto word = static_cast<uint32_t>(distance);
    switch (fixup.encoding) {
    case plan::Encoding::absolute64: std::memcpy(code + fixup.at, &target, sizeof target); return true;
    case plan::Encoding::relative32:
        std::memcpy(code + fixup.at, &word, sizeof word);
        return fits_in_bits(distance, 32);
    case plan::Encoding::branch26:
        std::memcpy(&word, code + fixup.at, sizeof word);
        word |= static_cast<uint32_t>(distance / 4) & ((1U << 26) - 1);
        std::memcpy(code + fixup.at, &word, sizeof word);
        return fits_in_bits(distance, 28);
    }
    return false;
}

bool is_in_memory(const plan::FilePlan& plan, const plan::Expected& expected, const LoadedObject& object) {
    return std::ranges::equal(object.bytes(object.bias + expected.address, expected.bytes.size),
                              plan[expected.bytes]);
}

size_t code_size_of(const plan::Function& function) {
    return round_up(function.code.size, kThunkAlignment) + function.hooks.size * sizeof(arch::Thunk);
}

size_t code_alignment_of(const plan::Function& function) {
    return function.loops.size != 0 ? kLoopAlignment : kThunkAlignment;
}

bool prepare_hook(Hook& hook, const plan::Hook& planned, uintptr_t original) {
    hook.original = original;
    hook.ops = Ops(planned.ops);
    hook.rules = planned.rules;
    hook.has_rules = true;
    return Split::apply_to(hook, planned.split);
}

class Patcher {
public:
    Patcher(const plan::FilePlan& plan, const LoadedObject& object) : plan_(plan), object_(object) {}
    Patcher(const Patcher&) = delete;
    Patcher& operator=(const Patcher&) = delete;
    ~Patcher() { arena_.release(); }

    void run() {
        const std::span functions = plan_[plan_.functions];
        routes_ = {arena_.make_array<Route>(functions.size()), functions.size()};
        if (routes_.data() == nullptr) return refuse_all("there is no memory left");
        if (const char* obstacle = obstacle_to_hooks()) return refuse_all(obstacle);
        if (const char* failure = write_code()) return refuse_all(failure);
        write_patches();
        redirect_symbols();
        if (refusals_ <= kMostWarnings) return;
        note_warning("refused", Problem(refusals_ - kMostWarnings, " more functions in ", file_name(),
                                        " are not hooked"));
    }

private:
    // Where a function's calls went before, and where they are to go. All zeros for one that is refused.
    struct Route {
        uintptr_t bound_to;
        uintptr_t thunk;  // 0 if it has only loops
        uintptr_t code;
        Hook** loops;
    };

    const plan::Function& function_of(const Route& route) const {
        return plan_[plan_.functions][&route - routes_.data()];
    }

    Text<256> file_name() const {
        Path path;
        object_.find_path(path);
        return Text<256>(file_name_of(path.view()));
    }

    void refuse(const plan::Hook& hook, const char* reason) {
        if (++refusals_ > kMostWarnings) return;
        note_warning("refused", Problem(in_quotes(plan_.text(hook.name)), " in ", file_name(),
                                        " is not hooked: ", reason));
    }

    void refuse(const plan::Function& function, const char* reason) {
        for (const plan::Hook& hook : plan_[function.hooks]) refuse(hook, reason);
        for (const plan::Hook& loop : plan_[function.loops]) refuse(loop, reason);
    }

    void refuse_all(const char* reason) {
        const std::span functions = plan_[plan_.functions];
        if (functions.size() > kMostWarnings)
            return note_warning(
                "refused", Problem("nothing in ", in_quotes(file_name().view()), " is hooked: ", reason));
        for (const plan::Function& function : functions) refuse(function, reason);
    }

    const char* why_not(const plan::Function& function) const {
        const Elf64_Phdr* segment = object_.segment_at(object_.bias + function.address);
        if (segment == nullptr || (segment->p_flags & PF_X) == 0) return "it is not in executable memory";
        for (const plan::Patch& patch : plan_[function.patches]) {
            if (is_in_memory(plan_, patch.original, object_)) continue;
            return function.loops.size == 0 ? "it begins with a breakpoint or another tool's patch"
                                            : "its function has a breakpoint or another tool's patch";
        }
        return nullptr;
    }

    uintptr_t target_of(const plan::Fixup& fixup, const Route& route) const {
        switch (fixup.base) {
        case plan::Base::file: return object_.bias + fixup.target;
        case plan::Base::code: return route.code + fixup.target;
        case plan::Base::thunk: return (route.thunk != 0 ? route.thunk : route.code) + fixup.target;
        case plan::Base::loop_begin: return reinterpret_cast<uintptr_t>(perfregion_probe_begin);
        case plan::Base::loop_end: return reinterpret_cast<uintptr_t>(perfregion_probe_end);
        case plan::Base::loop: return reinterpret_cast<uintptr_t>(route.loops[fixup.target]);
        }
        return 0;
    }

    // Copies planned bytes to `copy`, as they are to run at `address`. False if a target is out of reach.
    bool place(plan::Bytes bytes, plan::List<plan::Fixup> fixups, const Route& route, uint8_t* copy,
               uintptr_t address) const {
        std::ranges::copy(plan_[bytes], copy);
        return std::ranges::all_of(plan_[fixups], [&](const plan::Fixup& fixup) {
            return fill_in(copy, address, fixup, target_of(fixup, route));
        });
    }

    // Null if there are too many.
    Hook** hooks_of_loops(const plan::Function& function) {
        Hook** const loops = arena_.make_array<Hook*>(function.loops.size);
        Hook** next = loops;
        for (const plan::Hook& planned : plan_[function.loops]) {
            Hook* hook =
                loops != nullptr ? hook_for(object_, planned.origin, plan_.text(planned.name)) : nullptr;
            if (hook == nullptr) return nullptr;
            *next++ = hook;
        }
        return loops;
    }

    // A thunk for each hook, which leads to what came before it.
    void write_thunks(const plan::Function& function, arch::Thunk* thunk, Route& route) {
        const bool is_patched = function.method == Method::patches;
        uintptr_t next = is_patched ? route.code : route.bound_to;
        for (const plan::Hook& planned : plan_[function.hooks]) {
            Hook* hook = hook_for(object_, planned.origin, plan_.text(planned.name));
            if (hook == nullptr || !prepare_hook(*hook, planned, next)) {
                refuse(planned, kTooMany);
                continue;
            }
            *thunk = arch::thunk_to(reinterpret_cast<uintptr_t>(perfregion_hook_entry),
                                    reinterpret_cast<uintptr_t>(hook));
            next = reinterpret_cast<uintptr_t>(thunk++);
            // A function has the two jumps once at most, however many hooks it has.
            const bool lacks_jumps = !is_patched || route.thunk != 0;
            name_thunk(next, route.bound_to, lacks_jumps);
            route.thunk = next;
        }
    }

    const char* write_function(const plan::Function& function, uint8_t* code, Route& route) {
        if (const char* reason = why_not(function)) return reason;
        const uintptr_t address = object_.bias + function.address;
        route.bound_to = function.method == Method::resolver ? arch::resolve_ifunc(address) : address;
        if (route.bound_to == 0) return "its resolver chooses no function";
        route.code = reinterpret_cast<uintptr_t>(code);
        if (function.loops.size != 0) {
            route.loops = hooks_of_loops(function);
            if (route.loops == nullptr) return kTooMany;
        }
        if (!place(function.code, function.fixups, route, code, route.code)) return kOutOfReach;
        name_displaced_code(route.code, plan_[function.stand_ins], object_.bias);
        write_thunks(function,
                     reinterpret_cast<arch::Thunk*>(code + round_up(function.code.size, kThunkAlignment)),
                     route);
        return nullptr;
    }

    // Returns why there is none.
    const char* write_code() {
        size_t size = 0;
        for (const plan::Function& function : plan_[plan_.functions])
            size = round_up(size, code_alignment_of(function)) + code_size_of(function);
        const std::span<uint8_t> code = map_code_near(object_, size);
        if (code.empty()) return kOutOfReach;
        if (!begin_patching(object_, code)) {
            unmap_code(code);
            return kForbidden;
        }
        size_t offset = 0;
        for (Route& route : routes_) {
            const plan::Function& function = function_of(route);
            offset = round_up(offset, code_alignment_of(function));
            if (const char* reason = write_function(function, &code[offset], route)) {
                refuse(function, reason);
                route = {};
            }
            offset += code_size_of(function);
        }
        return seal(code) ? nullptr : kForbidden;
    }

    // All of a function's patches or none, since one may lead through another.
    const char* patch(const plan::Function& function, const Route& route, Editor& editor) {
        const std::span patches = plan_[function.patches];
        size_t size = 0;
        for (const plan::Patch& patch : patches) size += patch.bytes.size;
        uint8_t* const bytes = arena_.make_array<uint8_t>(size);
        if (bytes == nullptr) return "there is no memory left";
        uint8_t* next = bytes;
        for (const plan::Patch& patch : patches) {
            const uintptr_t address = object_.bias + patch.original.address;
            if (!place(patch.bytes, patch.fixups, route, next, address)) return kOutOfReach;
            if (!editor.open(address)) return kForbidden;
            next += patch.bytes.size;
        }
        next = bytes;
        for (const plan::Patch& patch : patches) {
            if (!editor.write(object_.bias + patch.original.address, {next, patch.bytes.size}))
                return kForbidden;
            next += patch.bytes.size;
        }
        return nullptr;
    }

    void write_patches() {
        Editor editor(object_);
        for (const Route& route : routes_) {
            const plan::Function& function = function_of(route);
            if (function.patches.size == 0 || (route.thunk == 0 && route.loops == nullptr)) continue;
            if (const char* reason = patch(function, route, editor)) {
                refuse(function, reason);
            } else if (function.moves_a_loop != 0 && setup.sampling) {
                note_warning("partly-hooked", Problem("a loop in the function of ",
                                                      in_quotes(plan_.text(plan_[function.loops][0].name)),
                                                      " runs as a copy, whose samples count as perfregion's "
                                                      "own: for its lines, use --hot without --loop"));
            }
        }
    }

    void redirect_symbols() {
        const auto is_redirected = [&](const Route& route) {
            return route.thunk != 0 && function_of(route).method != Method::patches;
        };
        const size_t count = std::ranges::count_if(routes_, is_redirected);
        const std::span redirections(arena_.make_array<Redirection>(count), count);
        if (redirections.data() != nullptr) {
            auto next = redirections.begin();
            for (const Route& route : routes_) {
                if (is_redirected(route)) *next++ = {function_of(route).address, route.bound_to, route.thunk};
            }
            std::ranges::sort(redirections, {}, &Redirection::symbol_value);
            if (redirect(object_, redirections)) return;
        }
        for (const Route& route : routes_) {
            if (is_redirected(route)) refuse(function_of(route), kForbidden);
        }
    }

    const plan::FilePlan& plan_;
    const LoadedObject& object_;
    Arena arena_{};
    std::span<Route> routes_;
    size_t refusals_ = 0;
};

}  // namespace

bool is_planned_for(const plan::FilePlan& plan, const LoadedObject& object) {
    return std::ranges::all_of(plan[plan.identity], [&](const plan::Expected& expected) {
        return object.segment_at(object.bias + expected.address) == nullptr ||
               is_in_memory(plan, expected, object);
    });
}

void apply(const plan::FilePlan& plan, const LoadedObject& object) {
    if (plan.functions.size != 0) Patcher(plan, object).run();
}

const char* obstacle_to_hooks() {
    return arch::has_shadow_stack() ? "the process has a shadow stack, which forbids another return address"
                                    : nullptr;
}

}  // namespace perfregion
