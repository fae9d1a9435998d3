#include <cstring>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <sstream>

#include "cli/formats/numbers.hpp"
#include "cli/formats/text.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/recording_builder.hpp"

using namespace perfregion;
using namespace perfregion::testing;

namespace {

struct Nested {
    ProcessBuilder process;
    uint64_t thread = process.add_thread(7, "worker");
    uint64_t query = process.add_node(thread, 0, "query");
    uint64_t probe = process.add_node(thread, query, "probe");

    Nested() {
        process.add_calls(query, {50000});
        process.add_calls(probe, std::vector<int64_t>(10, 96), 16);
        process.end_thread(thread, 100000);
    }
    std::string report(std::string_view format, Breakdown breakdown = {}) {
        return rendered(report_of({&process}, breakdown), format);
    }
};

size_t widest_line(const std::string& text) {
    size_t widest = 0;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) widest = std::max(widest, width_of(line));
    return widest;
}

}  // namespace

TEST_CASE("texts that differ still differ in every output") {
    const char* pieces[] = {"\xff", "\xEF\xBF\xBD", "FF",   "\\",   "x",
                            "n",    "\n",           "\x1b", "1B",   "'",
                            "=",    "\"",           "\xc3", "\xa9", "\xed\xa0\x80"};
    std::mt19937_64 random(7);
    std::set<std::string> texts, json, csv, printable;
    for (int i = 0; i < 5000; ++i) {
        std::string text;
        for (uint64_t left = random() % 5; left > 0; --left) text += pieces[random() % std::size(pieces)];
        texts.insert(text);
        json.insert(nlohmann::json(as_utf8(text)).dump());  // throws on invalid UTF-8
        csv.insert(as_csv_field(text));
        printable.insert(as_printable(text));
        REQUIRE(as_printable(text).find_first_of("\n\x1b\xff") == std::string::npos);
    }
    CHECK((json.size() == texts.size() && csv.size() == texts.size() && printable.size() == texts.size()));
}

TEST_CASE("a CSV field is never a formula") {
    CHECK(as_csv_field("=1+1") == "'=1+1");
    CHECK(as_csv_field(" @a,\"b\"") == "\"' @a,\"\"b\"\"\"");
    CHECK(as_csv_field("größe") == "größe");
}

TEST_CASE("numbers are short, and a small one is not 0") {
    CHECK(format_count(1234567) == "1,234,567");
    CHECK(format_count(UINT64_MAX) == "18.4E");
    CHECK(format_mean(6.1) == "6.10");
    CHECK(format_mean(0.00001) == "<0.0001");
    CHECK(format_duration(999.6) == "1.00 us");
    CHECK(format_duration(12.5e9) == "12.5 s");
    CHECK(format_percent(0.0001) == "<0.1%");
    CHECK(format_percent(0.9999) == ">99.9%");
}

TEST_CASE_METHOD(Nested, "JSON has an entry for each path that was entered") {
    process.node(process.add_node(thread, 0, "stray")).stray_ends = 1;
    const auto json = nlohmann::json::parse(report("json", {.per_thread = true}));
    REQUIRE(json["regions"].size() == 2);
    const auto& region = json["regions"][1];
    CHECK(region["path"].dump() == R"(["query","probe"])");
    CHECK(
        region["counts"]["instructions"].dump() ==
        R"({"coverage":1.0,"max":96,"median":96,"min":96,"p99":96,"raw":1160,"reason":null,"self":960,"share":0.0096,)"
        R"("status":"measured","uncertainty":40,"value":960,"verdict":"good"})");
    CHECK(region["metrics"].dump() ==
          R"({"cycles_per_op":6.0,"ghz":1.0,"instructions_per_op":6.0,"ipc":1.0,"time_per_op":6.0})");
    CHECK(region["per_thread"][0]["name"].dump() == R"("worker")");
    CHECK(json["program"]["counts"]["cycles"]["value"].dump() == "100000");
    CHECK(json["exit"].dump() == R"({"code":null,"signal":null})");
}

TEST_CASE_METHOD(Nested, "CSV has a row for each region and event") {
    CHECK_THAT(report("csv"), ContainsSubstring("\nprobe,query/"
                                                "probe,10,0,160,1,instructions,measured,1,960,1160,960,96,96,"
                                                "96,40,good,0.0096,1,1,6,6,6,marker,0,,,960,96\n"));
    CHECK_THAT(report("csv", {.per_thread = true}), ContainsSubstring(",thread,7,,7,worker,0,,,960,96\n"));
}

TEST_CASE_METHOD(Nested, "the table says which figures are noisy, and how much more work they need") {
    const std::string table = report("table");
    CHECK_THAT(table, ContainsSubstring("960 ns?"));
    CHECK_THAT(table, ContainsSubstring("? noisy"));
    CHECK_THAT(table, ContainsSubstring("\n(program)"));
}

TEST_CASE_METHOD(Nested, "the table marks estimates, and shows no number for what was not counted") {
    process.set_times(query, 0, {192'000'000, 96'000'000}, 1);  // uncertain by 10%
    process.set_times(probe, 0, {100, 0}, 10);
    const std::string table = rendered(report_of({&process}), "table", {.height = std::nullopt});
    CHECK_THAT(table, ContainsSubstring("~100,020? (50.0%)"));
    CHECK_THAT(table, ContainsSubstring("not counted"));
}

TEST_CASE("the table fits 100 columns, whatever its names, depths and numbers") {
    std::mt19937_64 random(8);
    for (int trial = 0; trial < 100; ++trial) {
        ProcessBuilder process;
        std::memset(process.event(1).name, 'e', 1 + random() % 159);
        for (int tid = 1; tid <= 2; ++tid) {
            const uint64_t thread = process.add_thread(tid * 1000000);
            uint64_t node = 0;
            for (int depth = 0; depth < 14; ++depth) {
                std::string name;
                for (uint64_t left = depth == 0 ? 1 : random() % 70; left > 0; --left)
                    name += depth % 2 == 0 ? "n" : "漢\n";
                node = process.add_node(thread, node, name);
                const uint64_t shift = 8 + random() % 56;
                process.add_calls(node, {static_cast<int64_t>(random() >> shift)}, 1 + random() % 1000000);
                process.set_times(node, 0, {4, random() % 5}, 1);
                process.node(node).begun += random() % 2;
                process.node(node).stray_ends = 1;
            }
        }
        REQUIRE(widest_line(
                    rendered(report_of({&process}, {true, true}), "table", {.height = std::nullopt})) <= 100);
        const std::string screen = rendered(report_of({&process}), "table");
        REQUIRE(widest_line(screen) <= 100);
        REQUIRE(std::ranges::count(screen, '\n') <= 60);
    }
}

TEST_CASE("the deepest tree is shown whole") {
    ProcessBuilder process;
    const uint64_t thread = process.add_thread(7);
    uint64_t node = 0;
    for (uint32_t depth = 1; depth <= layout::kMaxDepth; ++depth)
        node = process.add_node(thread, node, std::to_string(depth));
    process.add_calls(node, {5});
    const Report report = report_of({&process});
    CHECK(std::ranges::count(rendered(report, "table"), '\n') <= 60);
    CHECK(rendered(report, "table").find("[4096] 4096") != std::string::npos);
    CHECK(nlohmann::json::parse(rendered(report, "json"))["regions"].at(0)["path"].size() ==
          layout::kMaxDepth);
}
