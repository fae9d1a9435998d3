// events/native.hpp, answered by the planner, so that libpfm and the tables stay out of the program.
#include <cstring>

#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "events/native.hpp"
#include "preload/planning/cache.hpp"

namespace perfregion {
namespace {

// Empty if there is no answer.
std::string_view data_for(const Request& request, Plans& holder) {
    prepare_planner();
    const char* why_not = nullptr;
    const plan::FilePlan* answer = ask_once(request, cache_key(request), holder, why_not);
    return answer != nullptr ? answer->text({answer->data.offset, answer->data.size}) : "";
}

template <class Answer>
bool read_answer(const Request& request, Answer& answer) {
    Plans holder;
    const std::string_view data = data_for(request, holder);
    if (data.size() != sizeof answer) return false;
    std::memcpy(&answer, data.data(), sizeof answer);
    return true;
}

void visit_answered_names(const Request& request, NameVisitor visit) {
    Plans holder;
    for (std::string_view names = data_for(request, holder); !names.empty();)
        visit(take_field(names, '\0'), {});
}

void add_table_variables(Request& request) {
    for (const char* name : plan::kTableVariables) request.add(environment_value(name));
}

}  // namespace

NativeResult encode_native(const char* name, Event& event) {
    Request request(plan::kEncodeEvent);
    request.add(event.counter.exclude_user ? "" : "u", event.counter.exclude_kernel ? "" : "k");
    request.add(name);
    NativeEvent answer{};
    if (!read_answer(request, answer)) return NativeResult::no_planner;
    if (answer.result != NativeResult::encoded) return answer.result;
    event.counter = answer.counter;
    event.canonical = answer.canonical;
    return answer.result;
}

void for_each_native_name(std::string_view only, NameVisitor visit) {
    Request request(plan::kListEvents);
    request.add(only);
    visit_answered_names(request, visit);
}

TableEvent find_table_event(std::string_view name) {
    TableEvent answer;
    if (environment_value(variable::kEventTables).empty()) return answer;
    Request request(plan::kFindTableEvent);
    add_table_variables(request);
    request.add(name);
    if (!read_answer(request, answer)) answer.failure = Problem(kNoPlanner);
    return answer;
}

void for_each_table_name(NameVisitor visit) {
    if (environment_value(variable::kEventTables).empty()) return;
    Request request(plan::kListTableEvents);
    add_table_variables(request);
    visit_answered_names(request, visit);
}

}  // namespace perfregion
