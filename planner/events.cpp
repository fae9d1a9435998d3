#include "planner/events.hpp"

#include <string>

#include "events/native.hpp"

namespace perfregion::planner {

void encode_event(std::string_view modes, std::string_view name, PlanWriter& writer) {
    Event event;
    event.counter.exclude_user = modes.find('u') == std::string_view::npos;
    event.counter.exclude_kernel = modes.find('k') == std::string_view::npos;
    const NativeResult result = encode_native(std::string(name).c_str(), event);
    const NativeEvent answer{result, event.counter, event.canonical};
    writer.head.data = writer.add_bytes(&answer, sizeof answer);
}

void list_events(std::string_view only, PlanWriter& writer) {
    std::string names;
    for_each_native_name(
        only, [&](std::string_view name, std::string_view) { names.append(name).push_back('\0'); });
    writer.head.data = writer.add_bytes(names.data(), names.size());
}

}  // namespace perfregion::planner
