#include <string>

#include "binary/search/search.hpp"
#include "binary/source/signatures.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion::binary;

// Found below in this program's own file, which is built with debug information.
extern "C" [[gnu::used]] short typed_subject(double, signed char, const char*, unsigned) { return 1; }
extern "C" [[gnu::used]] int unclear_subject(int, std::string_view, int) { return 1; }

namespace {

uint64_t address_of(const Object& object, std::string_view name) {
    const Matches matches = Search({Pattern(name)}).look_in(object)[0];
    REQUIRE(matches.size() == 1);
    return matches.begin()->function.address;
}

std::string spelled(perfregion::plan::IntegerType width) {
    return (width.is_signed ? "i" : "u") + std::to_string(width.bits);
}

}  // namespace

TEST_CASE("argument types count integer registers, and stop at a structure") {
    const Object self("/proc/self/exe");
    const uint64_t typed = address_of(self, "typed_subject");
    CHECK(spelled(argument_type(self, typed, 0)) == "i8");
    CHECK(spelled(argument_type(self, typed, 1)) == "u64");
    CHECK(spelled(argument_type(self, typed, 2)) == "u32");
    CHECK(argument_type(self, typed, 3).bits == 0);
    CHECK(spelled(result_type(self, typed)) == "i16");

    const uint64_t unclear = address_of(self, "unclear_subject");
    CHECK(spelled(argument_type(self, unclear, 0)) == "i32");
    CHECK(argument_type(self, unclear, 1).bits == 0);
    CHECK(argument_type(self, unclear, 2).bits == 0);
}

TEST_CASE("the frame address at an entry is the caller's stack pointer") {
    const Object self("/proc/self/exe");
    const auto rule = self.cfa_at(address_of(self, "typed_subject"));
    REQUIRE(rule);
#ifdef __x86_64__
    CHECK((rule->dwarf_register == 7 && rule->offset == 8));
#else
    CHECK((rule->dwarf_register == 31 && rule->offset == 0));
#endif
}
