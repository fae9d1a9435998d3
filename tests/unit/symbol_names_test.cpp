#include <fnmatch.h>

#include <random>
#include <string>

#include "common/symbols/glob.hpp"
#include "common/symbols/matcher.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion::symbols;

namespace {

std::string name_of(std::string_view symbol) { return Demangled(split_suffix(symbol).text).name.c_str(); }

Fit fit(std::string_view text, std::string_view symbol) {
    const Matcher matcher{Pattern(text)};
    const Fit result = matcher.fit(symbol, Demangled(split_suffix(symbol).text));
    if (result != Fit::none) REQUIRE(matcher.may_fit(symbol));
    return result;
}

constexpr const char* kLegacyTrait =
    "_ZN47_$LT$r..engine..S$u20$as$u20$r..engine..Run$GT$3run17h73ae347de9662885E";
constexpr const char* kV0Trait = "_RNvXs_NtCs6GmmlP4bgsG_1r6engineNtB4_1SNtB4_3Run3run";
constexpr const char* kV0Generic = "_RNvMNtCs6GmmlP4bgsG_1r6engineINtB2_1ThE3getB4_";

}  // namespace

TEST_CASE("a function's name has no parameters, return type, ABI tag or clone suffix") {
    CHECK(name_of("probe.isra.0.constprop.12") == "probe");
    CHECK(name_of("probe.llvm.123456789") == "probe");
    CHECK(name_of("main._omp_fn.0") == "main._omp_fn.0");
    CHECK(name_of("_ZNK2db5Table4findEPKc.part.0") == "db::Table::find");
    CHECK(name_of("_Z3sumIiET_S0_") == "sum<int>");
    CHECK(name_of("_Z4nameB5cxx11v") == "name");
    CHECK(name_of("_ZN1AclEi") == "A::operator()");
    CHECK(name_of("_ZN1AltIiEEbT_") == "A::operator< <int>");
    CHECK(name_of("_ZN1AcvPKcEv") == "A::operator char const*");
    CHECK(name_of("_Z1fIiEPFvcET_") == "f<int>");
    CHECK(name_of("_ZZ4mainENKUliE_clEi") == "main::{lambda(int)#1}::operator()");
    CHECK(name_of("_Znot_mangled") == "_Znot_mangled");
    CHECK(name_of("_Run") == "_Run");
}

TEST_CASE("both of Rust's manglings give the same paths") {
    CHECK(name_of("_ZN1r6engine4step17h3866437a5a76ed65E") == "r::engine::step");
    CHECK(name_of("_RNvNtCs6GmmlP4bgsG_1r6engine4step.llvm.42") == "r::engine::step");
    CHECK(name_of(kLegacyTrait) == "<r::engine::S as r::engine::Run>::run");
    CHECK(name_of(kV0Trait) == "<r::engine::S as r::engine::Run>::run");
    CHECK(name_of(kV0Generic) == "r::engine::T<u8>::get");
    CHECK(fit("r::engine::S::run", kLegacyTrait) == Fit::exact);
    CHECK(fit("r::engine::S::run", kV0Trait) == Fit::exact);
    CHECK(fit("r::engine::T::get", kV0Generic) == Fit::exact);
    CHECK(fit("<r::engine::T<u8>>::get", kV0Generic) == Fit::exact);
}

TEST_CASE("a pattern may leave out or respell what the programmer did not write") {
    for (const char* text : {"db::Table::find", "db::Table::find(char const*)",
                             "db::Table::find(const char *) const", "_ZNK2db5Table4findEPKc"}) {
        CHECK(fit(text, "_ZNK2db5Table4findEPKc.isra.0") == Fit::exact);
    }
    for (const char* text : {"find", "db::Table", "db::Table::find(int)", "*char*"}) {
        CHECK(fit(text, "_ZNK2db5Table4findEPKc") == Fit::none);
    }
    for (const char* text : {"sum", "sum<int>", "sum(int)", "int sum<int>(int)"}) {
        CHECK(fit(text, "_Z3sumIiET_S0_") == Fit::exact);
    }
    CHECK(fit("sum<long>", "_Z3sumIiET_S0_") == Fit::none);
    CHECK(fit("name(void)", "_Z4nameB5cxx11v") == Fit::exact);
    CHECK(fit("name[abi:cxx11]()", "_Z4nameB5cxx11v") == Fit::exact);
    CHECK(fit("helper", "_ZN12_GLOBAL__N_16helperEv") == Fit::exact);
    CHECK(fit("std::allocator::allocator", "_ZNSaIcEC1Ev") == Fit::exact);
    CHECK(fit("operator new", "_Znwm") == Fit::exact);
    CHECK(fit("A::operator*", "_ZN1AdeEv") == Fit::exact);
    CHECK(fit("A::operator*", "_ZN1AclEi") == Fit::glob);
    CHECK(fit("pro[a-c]?", "probe.isra.0") == Fit::glob);
    CHECK(fit("*0", "probe.isra.0") == Fit::none);
}

TEST_CASE("a pattern may name a library") {
    for (const char* text : {"ns::f@libc", "libc:ns::f", "ns::f@libc.so.6", "lib?.so*:ns::f"}) {
        const Pattern pattern(text);
        CHECK(pattern.name() == "ns::f");
        CHECK(pattern.admits("/lib/libc.so.6"));
        CHECK_FALSE(pattern.admits("/libc/libcrypto.so.3"));
    }
    CHECK(Pattern("ns::f").library().empty());
    CHECK(Pattern("f[abi:cxx11]").library().empty());
}

TEST_CASE("globs agree with fnmatch") {
    std::mt19937 random(1);
    const std::vector<std::string> pieces{"a", "b", "c", "*", "?", "[ab]", "[!a]", "[b-c]"};
    for (int round = 0; round < 5000; ++round) {
        std::string glob;
        std::string text;
        for (auto count = random() % 6; count > 0; --count) glob += pieces[random() % pieces.size()];
        for (auto count = random() % 6; count > 0; --count) text += pieces[random() % 3];
        CAPTURE(glob, text);
        REQUIRE(glob_matches(glob, text) == (fnmatch(glob.c_str(), text.c_str(), 0) == 0));
    }
}

TEST_CASE("a damaged symbol can still be named by itself") {
    std::mt19937 random(2);
    for (int round = 0; round < 3000; ++round) {
        std::string symbol = std::array{kLegacyTrait, kV0Trait, kV0Generic}[round % 3];
        symbol[3 + random() % (symbol.size() - 3)] = "BEINRT_09$"[random() % 10];
        symbol.resize(symbol.size() - random() % 2 * (random() % 20));
        CAPTURE(symbol);
        REQUIRE(fit(symbol, symbol) == Fit::exact);
    }
}
