// The planner does for the preloaded library what must not be done inside the program: it reads symbols and
// DWARF, matches patterns and decodes instructions. It answers one request and ends: see
// common/plan/request.hpp.
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <stdexcept>

#include "binary/loops/unmatched.hpp"
#include "binary/search/unmatched.hpp"
#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "planner/events.hpp"
#include "planner/hooks.hpp"
#include "planner/places.hpp"

namespace perfregion::planner {
namespace {

// It inherits limits that were meant for the program.
void lift_limits() {
    for (const auto resource : {RLIMIT_STACK, RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE}) {
        rlimit limit{};
        if (getrlimit(resource, &limit) != 0) continue;
        limit.rlim_cur = limit.rlim_max;
        setrlimit(resource, &limit);
    }
    // A crash of ours must leave no core file among the program's.
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
}

std::string read_request() {
    std::string words;
    std::array<char, 4096> buffer{};
    while (const size_t size = std::fread(buffer.data(), 1, buffer.size(), stdin))
        words.append(buffer.data(), size);
    return words;
}

void reply(PlanWriter& writer) {
    const std::string block = writer.finish();
    if (std::fwrite(block.data(), 1, block.size(), stdout) != block.size() || std::fflush(stdout) != 0)
        throw std::runtime_error("cannot write the plan");
}

void answer_hooks(Request& request) {
    const Rules rules = request.rules();
    HookPlanner planner(request.patterns(), rules);
    for (const RequestedFile& file : request.files()) {
        PlanWriter writer;
        planner.plan_file(file, writer);
        reply(writer);
    }
}

void explain(Request& request, PlanWriter& writer) {
    const RequestedPatterns requested = request.patterns();
    std::vector<binary::SearchedFile> files;
    for (const RequestedFile& file : request.files())
        files.push_back({file.path, file.name, files.empty() ? "the program" : ""});
    for (const std::string& line : binary::explain_unmatched(requested.patterns, files))
        writer.warn("no-match", line);
    for (const std::string& line : binary::explain_unmatched_loops(requested.loops, files))
        writer.warn("no-match", line);
}

void answer(Request request) {
    const std::string_view verb = request.word();
    if (verb == plan::kHooks) return answer_hooks(request);
    PlanWriter writer;
    if (verb == plan::kPlaces) {
        const auto address = parse_unsigned(request.word(), 16);
        if (!address) throw std::invalid_argument("the address is not hexadecimal");
        plan_places(*address, request.file(), writer);
    } else if (verb == plan::kExplain) {
        explain(request, writer);
    } else if (verb == plan::kEncodeEvent) {
        const std::string_view modes = request.word();
        encode_event(modes, request.word(), writer);
    } else if (verb == plan::kListEvents) {
        list_events(request.word(), writer);
    } else if (verb == plan::kFindTableEvent) {
        answer_table_event(request, writer);
    } else if (verb == plan::kListTableEvents) {
        list_table_events(request, writer);
    } else {
        throw std::invalid_argument("the request is of no known kind");
    }
    reply(writer);
}

}  // namespace
}  // namespace perfregion::planner

int main(int count, char**) try {
    using namespace perfregion::planner;
    if (count > 1)
        throw std::invalid_argument("this is a helper of libperfregion.so, and takes no arguments");
    lift_limits();
    answer(Request(read_request()));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "perfregion-planner: %s\n", error.what());
    return 1;
}
