// Stands in front of the program's unwinders, so that a backtrace has no frame of ours, and so that a call
// which pthread_exit leaves is seen to end. A warm hook pays nothing for it.
#include <array>
#include <utility>

#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"
#include "preload/callers/libunwind.hpp"
#include "preload/hooks/unwinding.hpp"
#include "preload/sites/sites.hpp"

namespace perfregion {
namespace unwinding {
namespace {

// A process may have several, such as libgcc's and libunwind's. Each has a slot, and functions of its own.
struct Originals {
    decltype(&_Unwind_Backtrace) backtrace;
    decltype(&_Unwind_ForcedUnwind) forced_unwind;
#ifdef PERFREGION_HAS_LIBUNWIND
    CursorFunctions cursors;
#endif
} originals[kMaxUnwinders];

PERFREGION_THREAD_LOCAL _Unwind_Stop_Fn programs_stop = nullptr;

template <size_t Slot>
_Unwind_Reason_Code backtrace(_Unwind_Trace_Fn visit, void* argument) {
    std::pair programs(visit, argument);
    const auto visit_unless_ours = [](_Unwind_Context* context, void* data) {
        const auto& [programs_visit, programs_argument] = *static_cast<decltype(programs)*>(data);
        if (is_in_library(unwinders[Slot].get_ip(context))) return _URC_NO_REASON;
        return programs_visit(context, programs_argument);
    };
    return originals[Slot].backtrace(visit_unless_ours, &programs);
}

template <size_t Slot>
_Unwind_Reason_Code forced_unwind(_Unwind_Exception* exception, _Unwind_Stop_Fn stop, void* argument) {
    programs_stop = stop;
    const _Unwind_Stop_Fn end_calls_and_stop = [](int version, _Unwind_Action actions, auto exception_class,
                                                  _Unwind_Exception* thrown, _Unwind_Context* context,
                                                  void* programs_argument) {
        if ((actions & _UA_END_OF_STACK) == 0) end_calls_at_forced_frame(unwinders[Slot], context);
        return programs_stop(version, actions, exception_class, thrown, context, programs_argument);
    };
    return originals[Slot].forced_unwind(exception, end_calls_and_stop, argument);
}

template <class Function>
bool find(const Takeover& library, std::string_view name, Function*& function) {
    function = reinterpret_cast<Function*>(library.original(name));
    return function != nullptr;
}

#ifdef PERFREGION_HAS_LIBUNWIND
constexpr std::string_view kGenericStep = "_U" PERFREGION_SYMBOL(UNW_TARGET) "_step";
constexpr std::string_view kSigns[] = {"_Unwind_Backtrace", PERFREGION_SYMBOL(unw_step), kGenericStep};

template <size_t Slot>
int step(unw_cursor_t* cursor) {
    return originals[Slot].cursors.step_over_stubs(cursor);
}

// libunwind's other ways to walk a stack all call this symbol too.
template <size_t Slot>
void take_over_steps(Takeover& library) {
    CursorFunctions& cursors = originals[Slot].cursors;
    for (const char* prefix : {"_UL", "_U"}) {
        const auto name = [&](const char* function) {
            return Text<64>(prefix, PERFREGION_SYMBOL(UNW_TARGET), '_', function);
        };
        if (find(library, name("step").view(), cursors.step) &&
            find(library, name("get_reg").view(), cursors.get_reg) &&
            find(library, name("set_reg").view(), cursors.set_reg) &&
            find(library, name("get_save_loc").view(), cursors.get_save_loc)) {
            return library.intercept(name("step").view(), reinterpret_cast<uintptr_t>(step<Slot>));
        }
    }
}
#else
constexpr std::string_view kSigns[] = {"_Unwind_Backtrace"};

template <size_t>
void take_over_steps(Takeover&) {}
#endif

template <size_t Slot>
void take_over_in_slot(Takeover& library) {
    take_over_steps<Slot>(library);
    Unwinder& unwinder = unwinders[Slot];
    if (!find(library, "_Unwind_GetIP", unwinder.get_ip) ||
        !find(library, "_Unwind_GetCFA", unwinder.get_cfa))
        return;
    if (find(library, "_Unwind_Backtrace", originals[Slot].backtrace))
        library.intercept("_Unwind_Backtrace", reinterpret_cast<uintptr_t>(backtrace<Slot>));
    if (find(library, "_Unwind_ForcedUnwind", originals[Slot].forced_unwind))
        library.intercept("_Unwind_ForcedUnwind", reinterpret_cast<uintptr_t>(forced_unwind<Slot>));
}

// Null if its functions are ours already.
const LoadedObject* object_of(const Takeover& library) {
    for (const std::string_view sign : kSigns) {
        if (const uintptr_t address = library.original(sign)) return object_at(address);
    }
    return nullptr;
}

void take_over(Takeover& library) {
    static constexpr auto kBySlot = []<size_t... Slot>(std::index_sequence<Slot...>) {
        return std::array{&take_over_in_slot<Slot>...};
    }
    (std::make_index_sequence<kMaxUnwinders>{});
    const LoadedObject* object = object_of(library);
    for (size_t slot = 0; object != nullptr && slot < kMaxUnwinders; ++slot) {
        const LoadedObject* holder = unwinders[slot].object;
        if (holder != nullptr && holder != object && object_at(holder->start) == holder) continue;
        kBySlot[slot](library);
        unwinders[slot].object = object;
        break;
    }
    // Where symbols cannot be changed nothing can be hooked, and that has a warning of its own.
    library.fail(nullptr);
}

bool is_wanted(const Settings& settings) { return settings.has_patterns() || settings.openmp; }

}  // namespace
}  // namespace unwinding

constinit const Tool unwinder_tool{"unwinder", unwinding::kSigns, unwinding::is_wanted, unwinding::take_over};

}  // namespace perfregion
