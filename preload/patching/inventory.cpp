#include "preload/patching/inventory.hpp"

#include <algorithm>
#include <new>

#include "preload/objects/editor.hpp"
#include "preload/patching/code_memory.hpp"
#include "preload/sites/hooks.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion {
namespace {

struct OwnedHook {
    const LoadedObject* owner;  // null: free
    Hook* hook;
};
OwnedHook owned_hooks[kMaxHooks];
size_t owned_count;
size_t free_count;
size_t cursor;  // hooks are asked for in the same order each time

struct OwnedCode {
    const LoadedObject* owner;  // null: this entry is free
    std::span<uint8_t> code;
    OwnedCode* next;
};
OwnedCode* owned_code;

const uint8_t& mark_of(const LoadedObject& object) {
    return reinterpret_cast<const uint8_t*>(object.start)[EI_NIDENT - 1];
}

OwnedCode* free_code_entry() {
    for (OwnedCode* entry = owned_code; entry != nullptr; entry = entry->next) {
        if (entry->owner == nullptr) return entry;
    }
    void* memory = allocate_lasting(sizeof(OwnedCode));
    if (memory == nullptr) return nullptr;
    owned_code = new (memory) OwnedCode{nullptr, {}, owned_code};
    return owned_code;
}

void release(OwnedCode& entry) {
    unmap_code(entry.code);
    for (OwnedHook& owned : std::span(owned_hooks, owned_count)) {
        if (owned.owner != entry.owner) continue;
        owned.owner = nullptr;
        ++free_count;
    }
    entry.owner = nullptr;
}

}  // namespace

bool is_patched(const LoadedObject& object) { return mark_of(object) != 0; }

bool begin_patching(const LoadedObject& object, std::span<uint8_t> code) {
    OwnedCode* entry = free_code_entry();
    if (entry == nullptr || !Editor(object).set<uint8_t>(mark_of(object), 1)) return false;
    entry->owner = &object;
    entry->code = code;
    return true;
}

Hook* hook_for(const LoadedObject& object, Origin origin, std::string_view name) {
    for (size_t tried = 0; free_count != 0 && tried < owned_count; ++tried) {
        OwnedHook& old = owned_hooks[cursor++ % owned_count];
        if (old.owner != nullptr || old.hook->origin != origin || old.hook->name != name) continue;
        old.owner = &object;
        --free_count;
        return old.hook;
    }
    const char* kept = keep_text(name);
    Hook* hook = kept != nullptr ? new_hook(origin, kept) : nullptr;
    if (hook != nullptr) owned_hooks[owned_count++] = {&object, hook};
    return hook;
}

void release_unloaded() {
    for (OwnedCode* entry = owned_code; entry != nullptr; entry = entry->next) {
        const LoadedObject* owner = entry->owner;
        if (owner != nullptr && (object_at(owner->start) != owner || !is_patched(*owner))) release(*entry);
    }
}

}  // namespace perfregion
