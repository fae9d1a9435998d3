#include <dlfcn.h>

#include <random>
#include <string>
#include <vector>

#include "common/base/nearest.hpp"
#include "events/event.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;
using layout::Nature;

namespace {

Event parsed(std::string_view name) {
    Event event;
    REQUIRE(std::string(parse_event(name, event).view()).empty());
    return event;
}

std::string problem_of(std::string_view name) {
    Event event;
    return parse_event(name, event).c_str();
}

}  // namespace

TEST_CASE("generic names have the kernel's encodings and perf's primary names") {
    struct Known {
        const char* name;
        uint32_t type;
        uint64_t config;
        std::string canonical;
        Nature nature;
    };
    for (const Known& known : std::vector<Known>{
             {"instructions", 0, 1, "instructions:u", Nature::retired},
             {"CPU-Cycles", 0, 0, "cycles:u", Nature::cycles},
             {"branch-instructions:k", 0, 4, "branches:k", Nature::retired},
             {"branch-misses : K : u", 0, 5, "branch-misses:uk", Nature::other},
             {"idle-cycles-backend:ku", 0, 8, "stalled-cycles-backend:uk", Nature::cycles},
             {"task-clock", 1, 1, "task-clock:u", Nature::duration},
             {"faults", 1, 2, "page-faults:u", Nature::kernel},
             {"cs", 1, 3, "context-switches:uk", Nature::kernel},
             {"migrations:u", 1, 4, "cpu-migrations:uk", Nature::kernel},
             {"l1d-read", 3, 0, "L1-dcache-loads:u", Nature::retired},
             {"L1-dcache-misses", 3, 0x10000, "L1-dcache-load-misses:u", Nature::other},
             {"llc-store-misses", 3, 0x10102, "LLC-store-misses:u", Nature::other},
             {"Data-TLB-miss-speculative-read", 3, 0x10203, "dTLB-prefetch-misses:u", Nature::other},
             {"branch-load-misses", 3, 0x10005, "branch-load-misses:u", Nature::other},
             {"node-prefetches", 3, 0x206, "node-prefetches:u", Nature::other},
             {"R0xA", 4, 0xa, "r000a:u", Nature::other},
             {"r140014a3:uk", 4, 0x140014a3, "r140014a3:uk", Nature::other},
         }) {
        INFO(known.name);
        const Event event = parsed(known.name);
        CHECK(event.counter.type == known.type);
        CHECK(event.counter.config == known.config);
        CHECK(event.canonical.c_str() == known.canonical);
        CHECK(event.nature == known.nature);
        CHECK(event.counter.exclude_kernel == known.canonical.ends_with(":u"));
        CHECK(event.counter.exclude_user == known.canonical.ends_with(":k"));
    }
}

TEST_CASE("a bad event name gets its cause and the nearest valid one") {
    CHECK_THAT(problem_of("instrutions:u"), ContainsSubstring("did you mean 'instructions'"));
    CHECK_THAT(problem_of("L1-dcache-lod-misses"), ContainsSubstring("'L1-dcache-load-misses'"));
    CHECK_THAT(problem_of("cycles-"), ContainsSubstring("did you mean 'cycles'"));
    CHECK_THAT(problem_of("cycles:p"), ContainsSubstring("unknown modifier"));
    CHECK_THAT(problem_of("r11112222333344445"), ContainsSubstring("unknown event"));
    CHECK_THAT(problem_of("L2-load-misses"), ContainsSubstring("unknown event"));
    CHECK_THAT(problem_of(std::string(160, 'x')), ContainsSubstring("longer than 159"));
    CHECK_THAT(problem_of("a\n\x1b[0m"), ContainsSubstring("'a??[0m'"));
    CHECK(dlerror() == nullptr);
}

TEST_CASE("an event is suggested only if it is near, and other tools' names get an answer") {
    for (const auto& [name, answer] : {std::pair{"MEM", "use -e cache"},
                                       {"flops_dp", "use -e flops"},
                                       {"TMA", "use -e topdown"},
                                       {"INSTR_RETIRED_ANY:FIXC0", "use -e instructions"},
                                       {"L2_RQSTS_MISS:PMC0", "LIKWID's counter"},
                                       {"qqq", "`perfregion list`"}}) {
        CHECK_THAT(problem_of(name), ContainsSubstring(answer) && !ContainsSubstring("did you mean"));
    }
    CHECK_THAT(problem_of("instr"), ContainsSubstring("did you mean 'instructions'"));
    CHECK_THAT(problem_of("l1-misses"), ContainsSubstring("did you mean 'L1-dcache-load-misses'"));
}

TEST_CASE("a list is split at commas outside slashes") {
    std::string_view list = " a ,cpu/event=1,umask=2/u,,b/c,d";
    for (const std::string expected : {"a", "cpu/event=1,umask=2/u", "", "b/c", "d"}) {
        CHECK(std::string(take_event_name(list)) == expected);
    }
    CHECK(list.empty());
}

TEST_CASE("any text is an event whose canonical name means the same, or a problem") {
    const std::vector<std::string> parts = {"L1-dcache", "LLC",     "branch", "cycles", "-load",
                                            "-stores",   "-misses", "r",      "c0",     ":u",
                                            ":k",        ":",       "-",      " "};
    std::mt19937 random(1);
    int valid = 0;
    for (int round = 0; round < 400; ++round) {
        std::string name = parts[random() % 4];
        for (unsigned count = random() % 4; count > 0; --count)
            name += parts[4 + random() % (parts.size() - 4)];
        Event event;
        if (!parse_event(name, event).empty()) continue;
        ++valid;
        INFO(name);
        const Event again = parsed(event.canonical.view());
        CHECK(again.counter.config == event.counter.config);
        CHECK(again.counter.type == event.counter.type);
        CHECK(again.canonical.view() == event.canonical.view());
    }
    CHECK(valid > 50);
}

TEST_CASE("edit distance") {
    CHECK(edit_distance("kitten", "SITTING") == 3);
    CHECK(edit_distance("", "abc") == 3);
    CHECK(edit_distance("jsno", "json") == 1);
    CHECK(edit_distance("Cycles", "cYCLES") == 0);
    CHECK(edit_distance(std::string(1000, 'a'), "") == 1000);
    CHECK(edit_distance(std::string(255, 'a'), std::string(255, 'b')) == 255);
    CHECK(edit_distance(std::string(300, 'a'), std::string(300, 'A')) == 0);
}
