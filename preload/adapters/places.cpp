#include "preload/adapters/places.hpp"

#include <algorithm>

#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "preload/patching/apply.hpp"
#include "preload/planning/cache.hpp"
#include "preload/process/notes.hpp"

namespace perfregion {
namespace {

// Nothing if the plan cannot tell; empty if the file has no name for it.
std::optional<PlaceName> look_up(const plan::FilePlan* plan, const LoadedObject& object, uint64_t address) {
    if (plan == nullptr) return std::nullopt;
    if (!is_planned_for(*plan, object)) return PlaceName();
    const std::span places = (*plan)[plan->places];
    const auto found = std::ranges::lower_bound(places, address, {}, &plan::Place::address);
    if (found != places.end() && found->address == address) return PlaceName(plan->text(found->name));
    return plan->has_all_places != 0 ? std::optional(PlaceName()) : std::nullopt;
}

// One answer has all of a file's usual bodies, so it is kept for the file and not for the address.
PlaceName planned_place(const LoadedObject& object, uint64_t address) {
    Request request(plan::kPlaces);
    const std::optional<uint64_t> file_key = cache_key(cache_key(request), object);
    Plans holder;
    if (const auto known = look_up(file_key ? find_cached(*file_key, holder) : nullptr, object, address))
        return *known;

    request.add(Text<32>(Hex{address}).view());
    const std::optional<uint64_t> key = cache_key(cache_key(request), object);
    request.add_file(object);
    const char* why_not = nullptr;
    const plan::FilePlan* plan = ask_once(request, key, holder, why_not);
    if (plan == nullptr)
        note_warning("symbols", Problem("OpenMP regions are named by their addresses: ", why_not));
    if (plan != nullptr && file_key) add_to_cache(*file_key, *plan);
    return look_up(plan, object, address).value_or(PlaceName());
}

}  // namespace

PlaceName place_of(uintptr_t function) {
    const LoadedObject* object = object_at(function);
    if (object == nullptr) return {};
    const uint64_t address = function - object->bias;
    if (const PlaceName place = planned_place(*object, address); !place.empty()) return place;
    Path path;
    object->find_path(path);
    return PlaceName(file_name_of(path.view()), "+0x", Hex{address});
}

}  // namespace perfregion
