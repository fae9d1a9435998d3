// events/native.hpp, answered by the planner, so that libpfm stays out of the program.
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

}  // namespace

NativeResult encode_native(const char* name, Event& event) {
    Request request(plan::kEncodeEvent);
    request.add(event.counter.exclude_user ? "" : "u", event.counter.exclude_kernel ? "" : "k");
    request.add(name);
    Plans holder;
    const std::string_view data = data_for(request, holder);
    NativeEvent answer{};
    if (data.size() != sizeof answer) return NativeResult::no_planner;
    std::memcpy(&answer, data.data(), sizeof answer);
    if (answer.result != NativeResult::encoded) return answer.result;
    event.counter = answer.counter;
    event.canonical = answer.canonical;
    return answer.result;
}

void for_each_native_name(std::string_view only, NameVisitor visit) {
    Request request(plan::kListEvents);
    request.add(only);
    Plans holder;
    for (std::string_view names = data_for(request, holder); !names.empty();)
        visit(take_field(names, '\0'), {});
}

}  // namespace perfregion
