#include "preload/regions/nesting.hpp"

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "common/recording/run.hpp"
#include "preload/regions/spelling.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/preload/one_event.hpp"

using namespace perfregion;

namespace {

// A thread whose markers cost nothing. A `depth` is that of the frame that calls the marker.
struct ThreadUnderTest : OneEvent {
    explicit ThreadUnderTest(Thinning thinning = {0, 1}) {
        // Ends without a begin are noted for all threads, by their time.
        static uint64_t epoch = 0;
        now[word::kTime] = ++epoch << 32;
        store.create_in_directory({}, {});
        counters->prepare(shape, ticker, nullptr);
        TreeSettings settings{};
        settings.shape = &shape;
        settings.store = &store;
        settings.costs = costs;
        settings.thinning = thinning;
        settings.varies_calls = thinning.every != 1;
        REQUIRE(tree->plant(settings));
    }
    ThreadUnderTest(const ThreadUnderTest&) = delete;
    ThreadUnderTest& operator=(const ThreadUnderTest&) = delete;
    ~ThreadUnderTest() { tree->release(); }

    static uintptr_t stack_at(size_t depth) { return (1 << 30) - 64 * depth; }

    void begin(const char* name, size_t depth = 0) {
        Call& call = open_region(*tree, {name, {stack_at(depth), name}});
        std::ranges::copy(now, call.start());
    }

    void end(const char* name, size_t depth = 0, uint64_t inherited = 0) {
        const std::array<uint64_t, 2> spent{};
        close_region(*tree, name,
                     {1, stack_at(depth), now.data(), spent.data(), {}, 0, counters.get(), inherited});
    }

    void measure(const char* name, uint64_t events, size_t depth = 0) {
        begin(name, depth);
        work(events);
        end(name, depth);
    }

    layout::NodeRecord& node(std::initializer_list<const char*> path) const {
        Slot* slot = tree->root();
        for (const char* name : path) slot = tree->child(*slot, *tree->name(name));
        REQUIRE(slot->node != nullptr);
        return *slot->node;
    }

    // As "2 of 3: 100": the calls that ended, those that began, and the count.
    std::string summary(std::initializer_list<const char*> path) const {
        layout::NodeRecord& found = node(path);
        return Text<64>(found.calls, " of ", found.begun, ": ", total_of(found)).c_str();
    }

    Store store{};
    clock::Clock ticker{};
    Cost costs[kOrigins][layout::kMaxColumns]{};
    std::unique_ptr<Counters> counters = std::make_unique<Counters>();
    std::unique_ptr<Tree> tree = std::make_unique<Tree>();
};

const char* hooked(size_t index, const char* name) {
    hooks[index].name = name;
    hooks[index].origin = Origin::function;
    return as_name(hooks[index]);
}

}  // namespace

TEST_CASE_METHOD(ThreadUnderTest, "each path has its own totals, and a name goes by its text") {
    begin("outer");
    measure("inner", 10);
    measure(std::string("inner").c_str(), 20);
    work(5);
    end("outer");
    measure("inner", 7);
    CHECK(summary({"outer"}) == "1 of 1: 35");
    CHECK(summary({"outer", "inner"}) == "2 of 2: 30");
    CHECK(summary({"inner"}) == "1 of 1: 7");
    CHECK(node({"outer", "inner"}).parent == reinterpret_cast<uintptr_t>(&node({"outer"})));
    CHECK(!tree->anything_open());
}

TEST_CASE_METHOD(ThreadUnderTest, "recursion counts its calls, and its work once") {
    for (size_t depth = 0; depth < 4; ++depth) {
        begin("walk", depth);
        work(10);
    }
    for (size_t depth = 4; depth-- > 0;) end("walk", depth);
    CHECK(summary({"walk"}) == "4 of 4: 40");
    CHECK(node({"walk"}).inner_calls == 3);
    CHECK(!tree->anything_open());
}

TEST_CASE_METHOD(ThreadUnderTest, "regions that cross each keep their own counts") {
    const bool may_overlap = GENERATE(false, true);
    const char* second = may_overlap ? Spelling::name("b", 1, trait::kMayOverlap) : "b";
    begin("a");
    work(1);
    begin(second);
    work(10);
    end("a");
    measure("c", 100);
    end(second);
    CHECK(summary({"a"}) == "1 of 1: 11");
    CHECK(summary({"a", "b"}) == "1 of 1: 110");
    CHECK(summary({"b", "c"}) == "1 of 1: 100");
    CHECK(node({"a", "b"}).crossed == (may_overlap ? 0U : 1U));
}

TEST_CASE_METHOD(ThreadUnderTest,
                 "a begin from the same place abandons the call before, and is no recursion") {
    begin("parse");
    work(1000);
    measure("parse", 10);
    CHECK(summary({"parse"}) == "1 of 2: 10");
    CHECK(node({"parse"}).inner_calls == 0);

    SECTION("but if that call ends after all, it holds the other") {
        end("parse");
        CHECK(summary({"parse"}) == "2 of 2: 1010");
        CHECK(!tree->anything_open());
    }
}

TEST_CASE_METHOD(ThreadUnderTest, "an end leaves behind the regions of deeper frames") {
    begin("try");
    begin("thrown", 1);
    work(10);
    end("try");
    measure("next", 5);
    CHECK(summary({"try"}) == "1 of 1: 10");
    CHECK(summary({"try", "thrown"}) == "0 of 1: 0");
    CHECK(summary({"next"}) == "1 of 1: 5");
}

TEST_CASE_METHOD(ThreadUnderTest, "a region is under a helper's only if that one ends") {
    const bool ends = GENERATE(false, true);
    begin("helper", 1);
    measure("later", 10);
    if (ends) end("helper");
    correct_paths(*tree);
    CHECK(node({"helper", "later"}).parent == (ends ? reinterpret_cast<uintptr_t>(&node({"helper"})) : 0));
}

TEST_CASE_METHOD(ThreadUnderTest, "a hooked call is over once its frame has gone") {
    const char* jumps = hooked(0, "jumps");
    const char* next = hooked(1, "next");
    begin(jumps, 1);
    measure(next, 10, 2);
    measure(next, 20, 1);
    CHECK(summary({jumps}) == "0 of 1: 0");
    CHECK(summary({jumps, next}) == "1 of 1: 10");
    CHECK(summary({next}) == "1 of 1: 20");
}

TEST_CASE_METHOD(ThreadUnderTest, "an end without a begin closes nothing") {
    begin("open");
    end("stray");
    end(nullptr);
    work(10);
    end("open");
    CHECK(summary({"open"}) == "1 of 1: 10");
    CHECK((node({"stray"}).stray_ends == 1 && tree->header().null_names == 1));
}

TEST_CASE("a forked child may end its parent's regions") {
    ThreadUnderTest parent;
    parent.begin("around fork");
    ThreadUnderTest child;
    child.end("around fork", 0, inherited_names(*parent.tree));
    CHECK(child.tree->last_stray == nullptr);
    child.end("around fork");
    CHECK(child.node({"around fork"}).stray_ends == 1);
}

TEST_CASE("a call that ends on another thread does not hold this one's later regions") {
    ThreadUnderTest first;
    first.begin("task");
    ThreadUnderTest second;
    second.end("task");
    first.measure("later", 10);
    CHECK(first.summary({"later"}) == "1 of 1: 10");
}

TEST_CASE_METHOD(ThreadUnderTest, "calls that were open when the counters changed have no count") {
    begin("outer");
    miss_open_calls(*tree);
    measure("inner", 10);
    end("outer");
    CHECK((summary({"outer"}) == "1 of 1: 0" && node({"outer"}).missed_calls == 1));
    CHECK(summary({"outer", "inner"}) == "1 of 1: 10");
}

TEST_CASE_METHOD(ThreadUnderTest, "past the deepest path, a begin and its end are dropped") {
    std::vector<std::string> names(layout::kMaxDepth + 2);
    for (size_t depth = 0; depth < names.size(); ++depth) {
        names[depth] = std::to_string(depth);
        begin(names[depth].c_str(), depth);
    }
    work(10);
    for (size_t depth = names.size(); depth-- > 0;) end(names[depth].c_str(), depth);
    CHECK((tree->header().past_limits == 2 && tree->last_stray == nullptr && !tree->anything_open()));
    CHECK(summary({"0"}) == "1 of 1: 10");
}

TEST_CASE("thinning skips the first calls, and then measures one in each round") {
    ThreadUnderTest thread({3, 10});
    for (int call = 0; call < 3; ++call) thread.measure("thinned", 1000);
    for (int call = 0; call < 50; ++call) thread.measure("thinned", 1);
    CHECK(thread.summary({"thinned"}) == "5 of 5: 5");
    CHECK(thread.node({"thinned"}).skipped_calls == 48);
}

TEST_CASE_METHOD(ThreadUnderTest,
                 "in any proper nesting, a name's total is the work done while it was open") {
    constexpr std::array kNames{"a", "b", "c", "d"};
    std::array<int64_t, kNames.size()> expected{};
    std::array<uint64_t, kNames.size()> calls{};
    std::vector<size_t> open;
    std::mt19937 random(1);
    for (int step = 0; step < 5000 || !open.empty(); ++step) {
        if (step < 5000 && (open.empty() || (open.size() < 8 && random() % 2 == 0))) {
            open.push_back(random() % kNames.size());
            ++calls[open.back()];
            begin(kNames[open.back()], open.size());
        } else {
            end(kNames[open.back()], open.size());
            open.pop_back();
        }
        const uint64_t events = 1 + random() % 100;
        work(events);
        for (size_t name = 0; name < kNames.size(); ++name)
            expected[name] += std::ranges::count(open, name) != 0 ? static_cast<int64_t>(events) : 0;
    }
    for (size_t name = 0; name < kNames.size(); ++name) {
        for (const Slot* slot = tree->name(kNames[name])->slots; slot != nullptr; slot = slot->next_of_name) {
            if (slot->node == nullptr) continue;
            expected[name] -= total_of(*slot->node);
            calls[name] -= slot->node->calls;
        }
        CHECK((expected[name] == 0 && calls[name] == 0));
    }
}
