#include "preload/adapters/takeover.hpp"

#include <dlfcn.h>

#include "common/base/strings.hpp"
#include "preload/adapters/early_binding.hpp"
#include "preload/adapters/tool.hpp"
#include "preload/bracket/thread.hpp"
#include "preload/patching/got.hpp"
#include "preload/patching/own_work.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/process/start.hpp"

namespace perfregion {
namespace {

void take_over(const Tool& tool, const link_map& object, const DynamicSymbols& symbols) {
    symbols::List<Loaded> all;
    list_loaded(all);
    const Loaded* library = nullptr;
    for (Loaded& loaded : all) {
        loaded.is_new = true;  // any of them may be bound to it
        if (loaded.segment_at(reinterpret_cast<uintptr_t>(object.l_ld)) != nullptr) library = &loaded;
    }
    if (library == nullptr) return;
    Takeover takeover(symbols, *library, {all.begin(), all.size()});
    tool.take_over(takeover);
    if (has_early_bindings()) std::ranges::for_each(all, bind_slots_of);
    if (takeover.failure() == nullptr) return;
    note_warning("refused", Problem("the ", tool.name, " regions of ", in_quotes(object.l_name),
                                    " are not measured: ", takeover.failure()));
}

// Every object passes through here, so a miss is a few lookups in its hash table.
void look_at(const link_map& object) {
    // A program that has the tool linked in calls it directly.
    if (object.l_prev == nullptr) return;
    const DynamicSymbols symbols(object);
    for (const Tool* tool : {&likwid_tool, &papi_tool, &openmp_tool, &unwinder_tool}) {
        const auto is_defined = [&](std::string_view sign) { return symbols.find(sign) != nullptr; };
        if (std::ranges::any_of(tool->signs, is_defined) && start_library() &&
            tool->is_wanted(setup.settings))
            run_own_work([&] { take_over(*tool, object, symbols); });
    }
}

const link_map* object_at(void* address) {
    dl_find_object found;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled on success
    const Muted muted(Muting::hooks);
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : nullptr;
}

const link_map& program_map() {
    const link_map* object = object_at(&setup);
    while (object->l_prev != nullptr) object = object->l_prev;
    return *object;
}

}  // namespace

uintptr_t Takeover::original(std::string_view name) const {
    const Elf64_Sym* symbol = symbols_.find(name);
    const uintptr_t address = symbol != nullptr ? library_.bias + symbol->st_value : 0;
    return library_.segment_at(address) != nullptr ? address : 0;
}

void Takeover::intercept(std::string_view name, uintptr_t ours) {
    const uintptr_t address = original(name);
    if (address != 0 && !redirect(library_, all_, {address - library_.bias, address, ours}))
        fail("the system does not let this process change its symbols (mprotect is refused)");
}

void Takeover::replace(std::string_view name, uintptr_t ours) {
    if (original(name) == 0) return;
    intercept(name, ours);
    // The program's own definition would come first.
    if (failure_ == nullptr && DynamicSymbols(program_map()).find(name) == nullptr) bind_early(name, ours);
}

void take_over_tool_at(void* address) {
    if (const link_map* object = object_at(address)) look_at(*object);
    if (!has_early_bindings()) return;
    run_own_work([address] {
        if (const auto user = loaded_at(reinterpret_cast<uintptr_t>(address))) bind_slots_of(*user);
    });
}

void take_over_loaded_tools() {
    for (const link_map* object = &program_map(); object != nullptr; object = object->l_next)
        look_at(*object);
}

}  // namespace perfregion
