#include "preload/adapters/parallel_regions.hpp"

#include <atomic>
#include <new>

#include "common/base/hash.hpp"
#include "preload/adapters/places.hpp"
#include "preload/patching/apply.hpp"
#include "preload/patching/own_work.hpp"
#include "preload/patching/thunk.hpp"
#include "preload/planning/planner.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/support/lasting.hpp"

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
    if (const uintptr_t thunk = new_thunk(hook)) return thunk;
    note_warning("refused", Problem(name, " is not measured: ", kNoThunk));
    return address;
}

const Body* learn(uintptr_t address, std::string_view prefix) {
    const uint64_t now = unloads;
    const PlaceName place = place_of(address);
    const Text<sizeof place> name(prefix, place);
    const Lock::Held held(process->patching_lock);
    if (const Body* earlier = body_at(address, [&](const Body& body) { return name.view() == body.name; })) {
        earlier->unloads = now;
        return earlier;
    }
    const char* kept_name = keep_text(name.view());
    void* memory = kept_name != nullptr ? allocate_lasting(sizeof(Body)) : nullptr;
    if (memory == nullptr) return nullptr;
    // Code in no file is a hook already, where one runtime calls another.
    const uintptr_t thunk = place.empty() ? address : thunk_of_body(address, kept_name);
    const Body* body = new (memory) Body{bucket_of(address), address, thunk, kept_name, now};
    bucket_of(address) = body;
    return body;
}

}  // namespace

const char* prepare_parallel_regions() {
    prepare_planner();
    return obstacle_to_hooks();
}

uintptr_t hooked_body(uintptr_t body, const char* prefix) {
    const Body* known = current_body(body, unloads);
    if (known == nullptr && body != 0) [[unlikely]]
        run_own_work([&] { known = learn(body, prefix); });
    return known != nullptr ? known->thunk : body;
}

void forget_parallel_regions() { ++unloads; }

}  // namespace perfregion
