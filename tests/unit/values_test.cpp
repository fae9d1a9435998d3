#include <random>
#include <string>
#include <vector>

#include "common/settings/patterns.hpp"
#include "common/settings/rules.hpp"
#include "common/values/lists.hpp"
#include "common/values/numbers.hpp"
#include "common/values/words.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;

namespace {

using NumberParser = std::optional<uint64_t> (*)(std::string_view, Bounds, Problem&);
using Items = std::vector<std::string>;

std::optional<uint64_t> parse_bytes(std::string_view text, Bounds bounds, Problem& problem) {
    return parse_size(text, 1, bounds, problem);
}

std::optional<uint64_t> parse_mebibytes(std::string_view text, Bounds bounds, Problem& problem) {
    return parse_size(text, kMebibyte, bounds, problem);
}

void check_spellings(NumberParser parse, uint64_t expected, std::initializer_list<const char*> texts) {
    for (const char* text : texts) {
        Problem problem;
        const std::optional<uint64_t> value = parse(text, {}, problem);
        INFO(text << ": " << problem.c_str());
        CHECK((value == expected && problem.empty()));
    }
}

void check_refused(NumberParser parse, const std::string& why, std::initializer_list<const char*> texts) {
    for (const char* text : texts) {
        Problem problem;
        INFO(text);
        CHECK(!parse(text, {.least = 1}, problem));
        CHECK_THAT(problem.c_str(), ContainsSubstring(why));
    }
}

Items patterns_in(std::string_view text, layout::Origin origin = layout::Origin::function) {
    Items found;
    for_each_pattern({origin, text}, [&](std::string_view pattern) { found.emplace_back(pattern); });
    return found;
}

Items rules_in(std::string_view text) {
    Rules rules;
    Problem problem;
    rules.read(Option::every, text, problem);
    Items found;
    rules.for_each([&](const Rule& rule) {
        found.push_back(std::string(rule.pattern) + ' ' + std::to_string(rule.count));
    });
    if (!problem.empty()) found.emplace_back("refused");
    return found;
}

}  // namespace

TEST_CASE("counts") {
    check_spellings(parse_count, 1000,
                    {"1000", " 1000\r\n", "+1000", "01000", "1_000", "1e3", "1E+3", "1k", "1 K", "1000.0",
                     ".001M", "1.000k", "10000e-1", "100000000000000000000000e-20"});
    check_spellings(parse_count, 0, {"0", "0.000", "0e999999999999"});
    check_spellings(parse_count, INT64_MAX, {"9223372036854775807"});
    check_spellings(parse_rate, 4000, {"4000", "4k", "4 kHz", "4000HZ"});
    check_refused(parse_count, "has a comma", {"1,5", "1,000", "1,5k"});
    check_refused(parse_count, "has a point", {"1.000", "12.500"});
    check_refused(parse_count, "has a fraction", {"1.5", "1e-3", "1.0005k", "1.00000000000000000000001"});
    check_refused(parse_count, "too large",
                  {"9223372036854775808", "18446744073709551617", "1e19", "1e999999999999", "10000000000G"});
    check_refused(parse_count, "negative", {"-1"});
    check_refused(parse_count, "space among its digits", {"1 000"});
    check_refused(parse_count, "unknown unit", {"1e", "1_", "0x10", "1KB", "1.2.3"});
    check_refused(parse_count, "not a whole number from 1", {"", ".", "e3", "k", "nan", "0"});
}

TEST_CASE("sizes") {
    check_spellings(parse_bytes, 1310720,
                    {"1310720", "1.25M", "1.25 mb", "1.25MiB", "1280k", "1310720 B", "1310720iB"});
    check_spellings(parse_mebibytes, 1 << 30, {"1024", "1G", "1 GB", "1gib", "1024M"});
    check_spellings(parse_mebibytes, 1 << 19, {"0.5", "512K"});
    check_spellings(parse_bytes, 107374182, {"0.1G"});
    check_refused(parse_bytes, "has a fraction", {"1.5", "1.5B"});
    check_refused(parse_bytes, "too large", {"8388608T", "99999999999999999999T"});
}

TEST_CASE("times") {
    check_spellings(parse_duration, 100'000,
                    {"100us", "100 US", "100\u00b5s", "100 \u03bcs", "100\u00a0usec", ".1ms", "1e5ns",
                     "1e-4 s", "99999.5ns"});
    check_spellings(parse_duration, 1'500'000'000,
                    {"1.5s", "1.500s", "1.5sec", "1.5 Seconds", "1500 ms", "1.50000000000000000000001s"});
    check_spellings(parse_duration, 5'400'000'000'000, {"90m", "90min", "1.5h"});
    check_refused(parse_duration, "needs a unit", {"100", "1.5"});
    check_refused(parse_duration, "has a comma", {"1,5s"});
}

TEST_CASE("a count is the same wherever its point is put") {
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        const uint64_t count = random() >> (1 + random() % 63);
        std::string text = std::to_string(count);
        const size_t decimals = random() % (text.size() + 1);
        text.insert(text.size() - decimals, ".").append("e").append(std::to_string(decimals));
        check_spellings(parse_count, count, {text.c_str()});
    }
}

TEST_CASE("switches") {
    for (const char* text : {"1", "01", "true", "YES", " On "}) CHECK(boolean_of(text) == true);
    for (const char* text : {"0", "False", "no", "OFF\r"}) CHECK(boolean_of(text) == false);
    for (const char* text : {"", "2", "o", "yes no"}) CHECK(!boolean_of(text).has_value());
}

TEST_CASE("a function's own commas divide nothing") {
    for (const char* name : {"f(int, long)", "map<int, pair<a, b>>::at", "A::operator,", "operator ,(A, B)",
                             "operator<(A, B)", "operator<< <a, b>", "f<fn(a) -> b, c>",
                             "A::operator->(a, b)", "{lambda(a, b)#1}", "f[a,b]", "*, int)", "*pair<int, *"})
        CHECK(patterns_in(name) == Items{name});
}

TEST_CASE("a list of functions comes whole, and then as its items") {
    CHECK(patterns_in("a, b;c") == Items{"a, b", "a", "b", "c"});
    for (const std::string first : {"f(a, b)", "operator<", "operator>>", "operator<=>", "operator->",
                                    "operator,", "operator()", "my_operator", "f1", "0x10@app"})
        CHECK(patterns_in(first + ",0x20") == Items{first + ",0x20", first, "0x20"});
    CHECK(patterns_in("a\rb") == Items{"a\rb", "a", "b"});
    CHECK(patterns_in("a\r\nb\r\n") == Items{"a\r\nb", "a", "b"});
}

TEST_CASE("a comma divides loops only after a line or an address") {
    CHECK(patterns_in("a.c:1, loop:2d.c:2:7:,x,y.c:3@lib,0x1a@app;b.c:4,", layout::Origin::loop) ==
          Items{"a.c:1", "loop:2d.c:2:7:", "x,y.c:3@lib", "0x1a@app", "b.c:4"});
}

TEST_CASE("a comma divides rules only between two that are complete") {
    CHECK(rules_in("a=10, f(b, c)=1k,operator==(A, B)=3;5;d=2") ==
          Items{"a 10", "f(b, c) 1000", "operator==(A, B) 3", "d 2"});
    CHECK(rules_in("load, parse=10") == Items{"load, parse 10"});
    CHECK(rules_in("mode=fast,n=5") == Items{"mode=fast,n 5"});
    CHECK(rules_in("n=10,m=20=5") == Items{"n=10,m=20 5"});
    CHECK(rules_in("f[a=1,b]=2") == Items{"f[a=1,b] 2"});
    CHECK(rules_in("a=1,000") == Items{"refused"});
}
