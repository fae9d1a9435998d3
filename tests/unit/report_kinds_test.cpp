// Reports of hooked, seen and split regions, and of programs that were counted from outside.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/unit/catch.hpp"
#include "tests/unit/recording_builder.hpp"

using namespace perfregion;
using namespace perfregion::testing;

namespace {

struct TwoLevels {
    ProcessBuilder process;
    uint64_t thread = process.add_thread(7);
    uint64_t outer = process.add_node(thread, 0, "outer");
    uint64_t inner = process.add_node(thread, outer, "inner");

    TwoLevels() {
        process.add_calls(outer, {5000, 5000});
        process.add_calls(inner, {100, 100});
        process.end_thread(thread, 100000);
    }
    void set_origin(uint64_t node, layout::Origin origin) {
        process.at<layout::NameRecord>(process.node(node).name).origin = origin;
    }
    Report report() { return report_of({&process}); }
};

nlohmann::json json_of(const Report& report) { return nlohmann::json::parse(rendered(report, "json")); }

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("skipped calls of a child hide its share and its parent's self") {
    TwoLevels run;
    run.process.header().every = 5;
    run.process.node(run.inner).skipped_calls = 8;
    const Report report = run.report();
    CHECK(count_in(report, "inner").value == 200);
    CHECK(!count_in(report, "inner").share);
    CHECK(!count_in(report, "outer").self);
    CHECK(count_in(report, "outer").share == 0.1);
    CHECK(count_in(report, "outer").uncertainty == 4 * (2 + 10));
    CHECK(has(warnings_of(report, "sampled").at(0), "one call in 5 was measured"));
    CHECK(has(rendered(report, "table"), "skipped"));
    CHECK(json_of(report)["every"] == 5);
    CHECK(json_of(report)["regions"][1]["skipped_calls"] == 8);
}

TEST_CASE("children may lie in a parent's skipped calls") {
    TwoLevels run;
    run.process.header().skip = run.process.node(run.outer).skipped_calls = 2;
    const uint64_t never_measured = run.process.add_node(run.thread, 0, "warm-up");
    run.process.node(never_measured).skipped_calls = 1;
    const Report report = run.report();
    CHECK(!count_in(report, "outer").self);
    CHECK(count_in(report, "outer").uncertainty == 4 * (2 + 1));
    CHECK(has(warnings_of(report, "sampled").at(0), "the first 2 calls were left out"));
    const auto listed = json_of(report)["regions"][2];
    CHECK(listed["name"] == "warm-up");
    CHECK(listed["counts"]["time"]["value"].is_null());
}

TEST_CASE("an unfinished call is worded by its origin") {
    TwoLevels run;
    run.process.header().exited = 1;
    run.process.header().past_call_sites = 3;
    run.set_origin(run.outer, layout::Origin::function);
    run.set_origin(run.inner, layout::Origin::lap);
    ++run.process.node(run.outer).begun;
    ++run.process.node(run.inner).begun;
    const Report report = run.report();
    REQUIRE(warnings_of(report, "unbalanced").size() == 1);
    CHECK(has(warnings_of(report, "unbalanced")[0], "function \"outer\" has 1 call that never returned"));
    CHECK(has(warnings_of(report, "limit").at(0), "3 hooked calls"));
    CHECK(json_of(report)["regions"][1]["origin"] == "lap");
}

TEST_CASE("callers keep a path's regions and their children apart") {
    ProcessBuilder process;
    const uint64_t thread = process.add_thread(7);
    for (const uint64_t site : {0x10, 0x20, 0x10}) {
        const uint64_t outer = process.add_node(thread, 0, "outer");
        const uint64_t callers = process.add_callers({site, 0x99});
        process.node(outer).callers = callers;
        process.add_calls(outer, {1000});
        process.add_calls(process.add_node(thread, outer, "inner"), {100});
    }
    const Report report = report_of({&process});
    const auto regions = json_of(report)["regions"];
    REQUIRE(regions.size() == 4);
    CHECK(regions[0]["site"]["offset"] == 0x10);
    CHECK(regions[0]["callers"][0]["offset"] == 0x99);
    CHECK(regions[0]["counts"]["instructions"]["self"] == 1800);
    CHECK(regions[1]["calls"] == 2);
    CHECK(regions[3]["calls"] == 1);

    const Report by_path = report_of({&process}, {.grouping = Grouping::path});
    CHECK(by_path.regions.at(0).figures.calls == 3);
    CHECK(by_path.regions.at(0).parts_by(Key::caller)[0].figures.counts[1].self == 1800);
    CHECK(has(rendered(by_path, "table"), "| at 0x20 < 0x99"));
}

TEST_CASE("a whole process is one region, with its intervals") {
    const RecordingFolder folder(
        "warning=whole-process counted from outside\nwarning=whole-process counted from outside\n"
        "interval=100\t100\t7\t\ninterval=250\t150\t\t\n"
        "whole=time\tmeasured\t1\t250\nwhole=cycles\testimated\t0.5\t80\nwhole=branches\tunsupported\t0\t\n");
    const Report report = report_in(folder.path);
    CHECK(warnings_of(report, "whole-process").size() == 1);
    const auto json = json_of(report);
    const auto& region = json["regions"].at(0);
    CHECK(region["name"] == "(whole process)");
    CHECK(region["calls"] == 1);
    CHECK(region["threads"].is_null());
    CHECK(region["counts"]["time"]["value"] == 250);
    CHECK(region["counts"]["cycles"]["status"] == "estimated");
    CHECK(region["counts"]["cycles"]["value"] == 80);
    CHECK(region["counts"]["branches"]["status"] == "unsupported");
    CHECK(json["intervals"][1] ==
          nlohmann::json::parse(
              R"({"start_ns":100,"end_ns":250,"counts":{"time":150,"cycles":null,"branches":null}})"));
    CHECK(has(rendered(report, "table"), "~7"));

    const std::string csv = rendered(report, "csv");
    CHECK(has(csv, ",cycles,estimated,,7,"));
    std::istringstream lines(csv);
    std::string heading;
    std::getline(lines, heading);
    for (std::string line; std::getline(lines, line);)
        CHECK(std::ranges::count(line, ',') == std::ranges::count(heading, ','));
}
