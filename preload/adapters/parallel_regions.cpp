#include "preload/adapters/parallel_regions.hpp"

#include <atomic>
#include <new>

#include "common/arch/hooks/frames.hpp"
#include "common/symbols/libraries.hpp"
#include "preload/adapters/places.hpp"
#include "preload/patching/own_work.hpp"
#include "preload/patching/pages.hpp"
#include "preload/patching/thunk.hpp"
#include "preload/process/notes.hpp"
#include "preload/regions/tree.hpp"

namespace perfregion {
namespace {

// Readers take no lock: a body is complete before it is linked, and never unlinked.
struct Body {
    const Body* next;
    uintptr_t address;
    uintptr_t thunk;
    const char* name;
    mutable std::atomic<uint64_t> unloads;  // when the name was last found right
};

constexpr unsigned kBucketBits = 8;
std::atomic<const Body*> body_buckets[1U << kBucketBits];
std::atomic<uint64_t> unloads;

std::atomic<const Body*>& bucket_of(uintptr_t address) {
    return body_buckets[hash_step(kHashStart, address) >> (64 - kBucketBits)];
}

template <class Matches>
const Body* body_at(uintptr_t address, Matches matches) {
    const Body* body = bucket_of(address);
    while (body != nullptr && !(body->address == address && matches(*body))) body = body->next;
    return body;
}

const Body* current_body(uintptr_t address, uint64_t now) {
    return body_at(address, [now](const Body& body) { return body.unloads == now; });
}

// The body itself, on failure.
uintptr_t thunk_of_body(uintptr_t address, const char* name) {
    Hook hook{};
    hook.original = address;
    hook.name = name;
    hook.counts_one = true;
    if (const uintptr_t thunk = new_thunk(hook)) return thunk;
    note_warning("refused", Problem(name, " is not measured: ", kNoThunk));
    return address;
}

Body* new_body() {
    static std::span<uint8_t> room;
    if (room.size() < sizeof(Body)) room = map_anywhere(sizeof(Body));
    if (room.empty()) return nullptr;
    auto* body = new (room.data()) Body{};
    room = room.subspan(sizeof(Body));
    return body;
}

const Body* learn(uintptr_t address, std::string_view prefix) {
    const uint64_t now = unloads;
    if (const Body* known = current_body(address, now)) return known;
    const PlaceName place = place_of(address, now);
    const Text<sizeof place> name(prefix, place);
    if (const Body* earlier = body_at(address, [&](const Body& body) { return name.view() == body.name; }))
        return earlier->unloads = now, earlier;

    const char* kept_name = keep_text("", name.view());
    Body* body = kept_name != nullptr ? new_body() : nullptr;
    if (body == nullptr) return nullptr;
    body->next = bucket_of(address);
    body->address = address;
    // Code in no file is a hook already, where one runtime calls another.
    body->thunk = place.empty() ? address : thunk_of_body(address, kept_name);
    body->name = kept_name;
    body->unloads = now;
    return bucket_of(address) = body;
}

}  // namespace

const char* prepare_parallel_regions() {
    if (arch::has_shadow_stack())
        return "the process has a shadow stack, which forbids another return address";
    // Later, dlopen could wait for a thread that holds the loader's lock and waits for ours.
    symbols::libelf(), symbols::libdw(), symbols::cxa_demangle();
    return nullptr;
}

uintptr_t hooked_body(uintptr_t body, const char* prefix) {
    const Body* known = current_body(body, unloads);
    if (known == nullptr && body != 0) [[unlikely]]
        run_own_work([&] { known = learn(body, prefix); });
    return known != nullptr ? known->thunk : body;
}

void forget_parallel_regions() { ++unloads; }

}  // namespace perfregion
