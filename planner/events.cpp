#include "planner/events.hpp"

#include <cstdlib>
#include <string>

#include "common/plan/request.hpp"
#include "events/native.hpp"

namespace perfregion::planner {
namespace {

template <class ForEachName>
void write_names(ForEachName for_each_name, PlanWriter& writer) {
    std::string names;
    for_each_name([&](std::string_view name, std::string_view) { names.append(name).push_back('\0'); });
    writer.head.data = writer.add_bytes(names.data(), names.size());
}

void adopt_table_variables(Request& request) {
    for (const char* name : plan::kTableVariables) setenv(name, std::string(request.word()).c_str(), 1);
}

}  // namespace

void encode_event(std::string_view modes, std::string_view name, PlanWriter& writer) {
    Event event;
    event.counter.exclude_user = modes.find('u') == std::string_view::npos;
    event.counter.exclude_kernel = modes.find('k') == std::string_view::npos;
    const NativeResult result = encode_native(std::string(name).c_str(), event);
    const NativeEvent answer{result, event.counter, event.canonical};
    writer.head.data = writer.add_bytes(&answer, sizeof answer);
}

void list_events(std::string_view only, PlanWriter& writer) {
    write_names([&](NameVisitor visit) { for_each_native_name(only, visit); }, writer);
}

void answer_table_event(Request& request, PlanWriter& writer) {
    adopt_table_variables(request);
    const TableEvent answer = find_table_event(request.word());
    writer.head.data = writer.add_bytes(&answer, sizeof answer);
}

void list_table_events(Request& request, PlanWriter& writer) {
    adopt_table_variables(request);
    write_names(for_each_table_name, writer);
}

}  // namespace perfregion::planner
