// The analysis of loops, on graphs and source text that are written here. Nothing is patched.
#include <random>

#include "binary/probes/placement.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion::binary;

namespace {

struct Step {
    uint32_t line;
    Flow flow = Flow::next;
    NodeId target = 0;
    uint8_t size = 5;
};

Step work_at(uint32_t line) { return {line}; }
Step branch_at(uint32_t line, NodeId target) { return {line, Flow::branch, target}; }
Step call_at(uint32_t line) { return {line, Flow::call}; }
Step return_at(uint32_t line, uint8_t size = 5) { return {line, Flow::stop, 0, size}; }

FunctionLoops loops_in(const std::vector<Step>& steps, const SourceFile& file) {
    FlowGraph graph;
    CodeMap map;
    uint64_t address = 0x1000;
    for (const Step& step : steps) {
        Node& node = graph.nodes.emplace_back();
        node.address = std::exchange(address, address + step.size);
        node.size = step.size;
        node.flow = step.flow;
        node.effect.accesses_memory = step.flow == Flow::next;
        node.effect.target_bytes = step.size == 2 ? 1 : 4;
        map.spots.push_back({0, {&file, step.line, step.flow == Flow::branch ? 1U : 2U}});
    }
    graph.connect({kOutside, 0, Edge::hidden});
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (!graph[id].ends_flow())
            graph.connect({id, id + 1, graph[id].is_call() ? Edge::returned : Edge::next});
        if (steps[id].flow == Flow::branch || steps[id].flow == Flow::jump)
            graph.connect({id, steps[id].target, Edge::taken});
    }
    return find_loops(std::move(graph), std::move(map));
}

SourceFile source_of(std::string_view text) { return {"a.c", statements_of("a.c", text)}; }

std::set<NodeId> ids_of(const NodeSet& nodes) { return {nodes.begin(), nodes.end()}; }

std::vector<std::pair<uint32_t, uint32_t>> spans_in(std::string_view name, std::string_view text) {
    std::vector<std::pair<uint32_t, uint32_t>> spans;
    const std::optional<Statements> statements = statements_of(name, text);
    for (const LoopStatement& loop : statements->loops) spans.emplace_back(loop.lines.first, loop.lines.last);
    return spans;
}

// Any flow at all, with each node reached.
std::vector<Step> random_steps(std::mt19937& random) {
    const NodeId count = 4 + random() % 24;
    std::vector<Step> steps;
    for (NodeId id = 0; id + 1 < count; ++id) {
        const auto line = static_cast<uint32_t>(1 + random() % 8);
        const uint32_t choice = random() % 8;
        steps.push_back(choice < 2    ? branch_at(line, random() % count)
                        : choice == 2 ? call_at(line)
                                      : work_at(line));
        if (choice != 2) steps.back().size = choice < 2 ? 2 + 4 * choice : 1 + random() % 6;
    }
    steps.push_back(return_at(9, 1));
    return steps;
}

constexpr std::string_view kNested =
    "for (i = 0; i < n; ++i) {\n  for (j = 0; j < n; ++j)\n    a[j] += 1;\n  f();\n}\ng();\n";

}  // namespace

TEST_CASE("loop statements are found in source as people write it") {
    using Spans = std::vector<std::pair<uint32_t, uint32_t>>;
    CHECK(spans_in("a.c", kNested) == Spans{{1, 5}, {2, 3}});
    CHECK(spans_in("a.c", "do {\r\n x('}', \"for (;;) {\"); // while (1)\r\n} while (y);\r\n") ==
          Spans{{1, 3}});
    CHECK(spans_in("a.c", "#define F \\\n for (;;)\n/* for (;;)\n*/ while (a)\n if (b) c;\n else d;\ne;") ==
          Spans{{4, 6}});
    CHECK(spans_in("a.c", "void f() {\nagain:\n x;\n if (y) goto again;\n goto out;\nout: ;}") ==
          Spans{{2, 4}});
    CHECK(spans_in("a.cpp", "for (auto x : {1'000, 2})\n try { R\"(})\"; }\n catch (...) {\n}\nx;") ==
          Spans{{1, 4}});
    CHECK(spans_in("a.rs", "impl<'a> X for Y {\n fn f() { for x in v {\n loop {}\n}}}") ==
          Spans{{2, 4}, {3, 3}});
    CHECK(spans_in("a.c", "for (;; { do while").size() <= 1);
    CHECK_FALSE(statements_of("a.f90", "do i = 1, n"));
}

TEST_CASE("nested loops get their lines, and a guard is no part of a run") {
    const SourceFile file = source_of(kNested);
    const FunctionLoops found = loops_in({branch_at(1, 6), branch_at(2, 4), work_at(3), branch_at(2, 2),
                                          call_at(4), branch_at(1, 1), call_at(6), return_at(7)},
                                         file);
    REQUIRE(found.loops.size() == 2);
    CHECK(found.loops[0].name.line == 1);
    CHECK(ids_of(found.loops[0].nodes) == std::set<NodeId>{1, 2, 3, 4, 5});
    CHECK(found.loops[1].name.line == 2);
    CHECK(found.loops[1].parent == 0);
    CHECK(ids_of(found.loops[1].nodes) == std::set<NodeId>{2, 3});
}

TEST_CASE("an unrolled body and its remainder are one run, and two alike are two") {
    const SourceFile file = source_of("for (i = 0; i < n; ++i)\n  a[i] += 1;\ng();\n");
    const FunctionLoops with_remainder =
        loops_in({branch_at(1, 7), work_at(2), work_at(2), work_at(2), work_at(2), branch_at(1, 1),
                  branch_at(1, 9), work_at(2), branch_at(1, 7), return_at(3)},
                 file);
    REQUIRE(with_remainder.loops.size() == 1);
    CHECK(with_remainder.loops[0].nodes.size() == 9);
    CHECK(loops_in({work_at(2), branch_at(1, 0), work_at(2), branch_at(1, 2), return_at(3)}, file)
              .loops.size() == 2);
}

TEST_CASE("loops that share a header are told apart by their statements") {
    const SourceFile file = source_of("do {\n  do x;\n  while (a);\n  f();\n} while (b);\n");
    const FunctionLoops found =
        loops_in({work_at(2), branch_at(3, 0), call_at(4), branch_at(5, 0), return_at(6)}, file);
    REQUIRE(found.loops.size() == 2);
    CHECK(found.loops[1].name.line == 2);
    CHECK(ids_of(found.loops[1].nodes) == std::set<NodeId>{0, 1});
}

TEST_CASE("a loop with no room around it is copied, unless it makes a call") {
    const SourceFile file = source_of("while (a) x;\n");
    CHECK(place_probes(loops_in({work_at(1), branch_at(1, 0), return_at(2, 1)}, file), {0}, {0, false})
              .copied.size() == 1);
    CHECK(place_probes(loops_in({call_at(1), branch_at(1, 0), return_at(2, 1)}, file), {0}, {0, false})
              .loops.empty());
}

TEST_CASE("on any graph, each cycle is in a loop, and each edge in or out of one is served") {
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
    const SourceFile file{"a.c", std::nullopt};
    size_t served = 0;
    for (int round = 0; round < 1500; ++round) {
        const FunctionLoops found = loops_in(random_steps(random), file);
        const FlowGraph& graph = found.graph;
        for (NodeId id = 0; id < graph.size(); ++id) {
            NodeSet next(graph.size());
            for (const Edge& edge : graph[id].out) next.add(edge.to);
            const bool is_on_cycle =
                reached(graph, next, Direction::forward, [](const Edge&) { return true; }).has(id);
            REQUIRE(found.nest.innermost[id].has_value() == is_on_cycle);
        }
        std::vector<size_t> chosen;
        for (size_t i = 0; i < found.loops.size(); ++i) {
            const Loop& loop = found.loops[i];
            if (loop.parent) REQUIRE(found.loops[*loop.parent].nodes.includes(loop.nodes));
            if (!loop.obstacle.empty()) continue;
            const auto is_apart_or_around = [&](size_t other) {
                return !found.loops[other].nodes.overlaps(loop.nodes) ||
                       found.loops[other].nodes.includes(loop.nodes);
            };
            REQUIRE(std::ranges::all_of(chosen, is_apart_or_around));
            chosen.push_back(i);
        }
        const Placement placement = place_probes(found, chosen, {0, false});
        if (placement.loops.empty()) continue;
        const Moves& moves = placement.moves;
        for (const auto& [edge, probes] : placement.demands.on_edges) {
            const bool by_source =
                (moves.moved.contains(edge.from) && (edge.way == Edge::next || edge.way == Edge::taken)) ||
                (moves.redirected.contains(edge.from) && edge.way == Edge::taken);
            REQUIRE((moves.served_at_target.contains(edge) ? moves.moved.contains(edge.to) : by_source));
            ++served;
        }
    }
    CHECK(served > 1000);
}
