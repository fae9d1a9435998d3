#include <cmath>

#include "cli/run/auto/account.hpp"
#include "cli/run/auto/rounds.hpp"
#include "tests/unit/catch.hpp"

namespace auto_choice {

using namespace perfregion;
using namespace perfregion::automatic;
using Names = std::vector<std::string>;

// 10,000 samples are a second, so at 100 ns a call the budget is 300,000 calls.
struct Sampled {
    Survey survey{{}, {}, 100'000};

    size_t function(const std::string& name, double calls, const std::string& obstacle = "") {
        survey.scopes.push_back({false, name, name, obstacle, calls});
        return survey.scopes.size() - 1;
    }
    size_t loop(const std::string& name, double runs) {
        survey.scopes.push_back({true, name, "loop:" + name, "", runs});
        return survey.scopes.size() - 1;
    }
    void add(uint64_t samples, const std::vector<size_t>& scopes) {
        size_t own = 1;
        while (survey.scopes[scopes[own - 1]].is_loop) ++own;
        survey.chains.push_back({scopes, samples, own});
    }
    Choice choice(double cost = 100) const { return choose(survey, cost); }
    Names picks(double cost = 100) const {
        Names names;
        for (const Pick& pick : choice(cost).picks) names.push_back(pick.scope.pattern);
        return names;
    }
};

TEST_CASE("--auto picks the loops that divide a function's time, and not the one around them") {
    Sampled run;
    const size_t work = run.function("work", 1);
    const size_t rounds = run.loop("rounds", 1);
    run.add(5000, {run.loop("a", 40), rounds, work});
    run.add(4900, {run.loop("b", 40), rounds, work});
    run.add(100, {run.loop("cold", 40), rounds, work});
    CHECK(run.picks() == Names{"work", "a", "b"});
}

TEST_CASE("--auto leaves out a loop that is all of its function, unless that is main") {
    const std::string name = GENERATE("kernel", "main");
    Sampled run;
    const size_t function = run.function(name, 1);
    run.add(10'000, {run.loop("only", 1), function});
    CHECK(run.picks() == (name == "main" ? Names{"main", "only"} : Names{"kernel"}));
}

TEST_CASE("--auto measures a short function through what is nearest and long enough") {
    Sampled run;
    const size_t main = run.function("main", 1);
    const size_t batch = run.function("batch", 1000);
    run.add(6000,
            {run.function("tiny", 1e8), run.function("small", 1e7), run.loop("items", 1000), batch, main});
    run.add(4000, {batch, main});
    const Choice choice = run.choice();
    CHECK(run.picks() == Names{"batch", "items"});
    REQUIRE(choice.omissions.size() == 1);
    CHECK(choice.omissions[0].reason == Omission::Reason::too_short);
    CHECK_THAT(account_of(choice),
               ContainsSubstring("60.0%  tiny: its calls seem too short; see loop:items"));
}

TEST_CASE("--auto shares one budget among its picks, the hottest first") {
    Sampled run;
    const size_t caller = run.function("caller", 1);
    run.add(4000, {run.function("cooler", 130'000), caller});
    run.add(6000, {run.function("hotter", 130'000), caller});
    CHECK(run.picks() == Names{"caller", "hotter"});
    CHECK(run.choice().omissions.at(0).reason == Omission::Reason::too_dear);
    CHECK(run.picks(50) == Names{"hotter", "cooler"});
    CHECK(run.picks(3000) == Names{"caller"});
}

TEST_CASE("--auto says which hot loops of a picked function it left out") {
    Sampled run;
    const size_t main = run.function("main", 1);
    run.add(10'000, {run.loop("inner", 1e8), run.loop("outer", 10), main});
    CHECK(run.picks() == Names{"main", "outer"});
    CHECK_THAT(account_of(run.choice()),
               ContainsSubstring("loop:inner: its runs seem too short; see loop:outer"));
}

TEST_CASE("--auto takes recursive calls to be dearer") {
    Sampled run;
    const size_t caller = run.function("caller", 1);
    const size_t walk = run.function("walk", 130'000);
    run.add(9000, {walk, caller});
    CHECK(run.picks() == Names{"walk"});
    run.add(1000, {walk, walk, caller});
    CHECK(run.picks() == Names{"caller"});
}

TEST_CASE("--auto measures a function that cannot be hooked by its loop") {
    Sampled run;
    const size_t function = run.function("serve", 1, "it never returns");
    run.add(10'000, {run.loop("requests", 10), function});
    CHECK(run.picks() == Names{"requests"});
    CHECK_THAT(account_of(run.choice()), ContainsSubstring("serve: it never returns; see loop:requests"));
}

TEST_CASE("--auto picks the caller of many functions that are each too cold") {
    Sampled run;
    const size_t parse = run.function("parse", 10);
    for (int i = 0; i < 50; ++i) run.add(200, {run.function("f" + std::to_string(i), 1), parse});
    CHECK(run.picks() == Names{"parse"});
}

TEST_CASE("--auto picks nothing from too few samples") {
    Sampled run;
    run.add(kLeastSamples - 1, {run.function("work", 1)});
    CHECK(run.picks().empty());
    run.add(1, {0});
    CHECK(run.picks() == Names{"work"});
}

TEST_CASE("--auto names the pick that made the second run too slow") {
    Sampled run;
    run.add(10'000, {run.function("f(int)", 1)});
    RunFacts second;
    second.marker_cost = MarkerCost{{1'000'000, 100'000'000}, 1e9, 4e7, {true, false, "f(int)"}};
    CHECK(overrun_of(run.choice(), second).empty());
    second.marker_cost->cpu_nanoseconds_in_markers = 1e8;
    CHECK_THAT(overrun_of(run.choice(), second), ContainsSubstring("drop -f 'f(int)'"));
    second.marker_cost->culprit.name = "the user's own";
    CHECK(overrun_of(run.choice(), second).empty());
}

TEST_CASE("the estimate of passes follows the witnesses' samples, and not one stall") {
    const Witnesses witnesses{{1, 2, 3, 4}, 4};
    const auto passes = [&](const SamplesByAddress& samples) {
        return estimate_passes(witnesses, samples, 1000);
    };
    const double spread = passes({{1, 25}, {2, 25}, {3, 25}, {4, 25}});
    CHECK(passes({{1, 50}, {2, 50}, {3, 50}, {4, 50}}) == Approx(2 * spread));
    CHECK(passes({{2, 100}}) == Approx(spread / 10));
    CHECK(passes({{9, 100}}) == 0);
    CHECK(std::isinf(estimate_passes({}, {}, 1000)));
}

TEST_CASE("the witnesses of a function and of its loop are the instructions around that loop") {
    // 0, 1, a loop of 2 and 3, then 4, and 5 returns.
    binary::FunctionLoops function;
    function.graph.nodes.resize(6);
    for (binary::NodeId id = 0; id < 6; ++id) function.graph.nodes[id].address = id;
    for (binary::NodeId id = 0; id < 5; ++id) function.graph.connect({id, id + 1, binary::Edge::next});
    function.graph.connect({binary::kOutside, 0, binary::Edge::hidden});
    function.graph.connect({3, 2, binary::Edge::taken});
    CHECK_FALSE(returns(function.graph));
    function.graph.nodes[5].flow = binary::Flow::stop;
    CHECK(returns(function.graph));
    binary::NodeSet body(6);
    body.add(2);
    body.add(3);
    function.loops.push_back({{}, 2, body, std::nullopt, ""});

    for (Witnesses witnesses : {witnesses_of_function(function), witnesses_of_loop(function, 0)}) {
        std::ranges::sort(witnesses.addresses);
        CHECK(witnesses.addresses == std::vector<uint64_t>{0, 1, 4, 5});
        CHECK(witnesses.on_each_pass == 4);
    }
}

TEST_CASE("rounds pass outwards through what fills a scope, and a loop divides them by its trips") {
    // The leaf is in a wrapper, in a loop of 100 trips, in a function; and is a small part of another.
    std::vector<Rounds> rounds{{1e6, 1}, {0, 1}, {0, 100}, {0, 1}, {0, 1}};
    const std::vector<uint64_t> samples{1000, 500, 500, 500, 5000};
    raise_by_nesting(rounds, samples, {{{1, 0}, 500}, {{2, 1}, 500}, {{3, 2}, 500}, {{4, 0}, 500}});
    CHECK(rounds[1].passes() == Approx(500'000));
    CHECK(rounds[3].passes() == Approx(5000));
    CHECK(rounds[4].passes() == 0);
}

}  // namespace auto_choice
