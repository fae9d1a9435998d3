#include "preload/adapters/takeover.hpp"

#include <algorithm>
#include <utility>

#include "common/base/strings.hpp"
#include "preload/adapters/early_binding.hpp"
#include "preload/adapters/tool.hpp"
#include "preload/patching/own_work.hpp"
#include "preload/patching/redirect.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/process/start.hpp"

namespace perfregion {
namespace {

// Objects up to this one have been searched for tools.
uint64_t searched_generation;

void take_over(const Tool& tool, const LoadedObject& library) {
    const Lock::Held held(process->patching_lock);
    Takeover takeover(library);
    tool.take_over(takeover);
    takeover.finish();
    if (takeover.failure() == nullptr) return;
    note_warning("refused", Problem("the ", tool.name, " regions of ", in_quotes(library.name),
                                    " are not measured: ", takeover.failure()));
}

// Every object passes through here, so a miss is a few lookups in its hash table.
void look_at(const LoadedObject& object) {
    // A program that has the tool linked in calls it directly.
    if (object.is_program() || object.is_ours) return;
    const elf::Dynamic dynamic = object.dynamic();
    for (const Tool* tool : {&likwid_tool, &papi_tool, &openmp_tool, &unwinder_tool, &longjmp_tool}) {
        const auto is_defined = [&](std::string_view sign) { return dynamic.find(sign) != nullptr; };
        if (std::ranges::none_of(tool->signs, is_defined)) continue;
        if (tool->needs != nullptr && environment_value(tool->needs).empty()) continue;
        if (start_library() && tool->is_wanted(setup.settings))
            run_own_work([&] { take_over(*tool, object); });
    }
}

}  // namespace

uintptr_t Takeover::original(std::string_view name) const {
    const Elf64_Sym* symbol = dynamic_.find(name);
    const uintptr_t address = symbol != nullptr ? library_.bias + symbol->st_value : 0;
    return library_.segment_at(address) != nullptr ? address : 0;
}

void Takeover::intercept(std::string_view name, uintptr_t ours) {
    const uintptr_t address = original(name);
    const std::span earlier(redirections_, count_);
    const bool is_alias = std::ranges::find(earlier, address, &Redirection::bound_to) != earlier.end();
    if (address != 0 && !is_alias && count_ < std::size(redirections_))
        redirections_[count_++] = {address - library_.bias, address, ours};
}

void Takeover::replace(std::string_view name, uintptr_t ours) {
    if (original(name) == 0) return;
    intercept(name, ours);
    // The program's own definition would come first.
    if (loaded_objects().front()->dynamic().find(name) == nullptr) bind_early(name, ours);
}

void Takeover::finish() {
    const std::span redirections(redirections_, count_);
    std::ranges::sort(redirections, {}, &Redirection::symbol_value);
    if (!redirect(library_, redirections))
        fail("the system does not let this process change its symbols (mprotect is refused)");
}

void take_over_new_tools() {
    const uint64_t generation = objects_generation();
    const uint64_t before = std::exchange(searched_generation, generation);
    if (before == generation) return;
    const size_t bindings_before = early_binding_count();
    for (const LoadedObject* object : loaded_objects()) {
        if (object->generation > before) look_at(*object);
    }
    if (early_binding_count() == 0) return;
    run_own_work([&] {
        const Lock::Held held(process->patching_lock);
        const bool has_new_bindings = early_binding_count() != bindings_before;
        for (const LoadedObject* object : loaded_objects()) {
            if (has_new_bindings || object->generation > before) bind_slots_of(*object);
        }
    });
}

}  // namespace perfregion
