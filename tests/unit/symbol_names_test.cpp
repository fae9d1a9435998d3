#include <fnmatch.h>

#include <random>
#include <string>

#include "binary/search/matcher.hpp"
#include "binary/search/word_finder.hpp"
#include "common/base/glob.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion::binary;

namespace {

std::string name_of(std::string_view symbol) { return Demangled(split_suffix(symbol).text).name; }

Fit fit(std::string_view text, std::string_view symbol) {
    const Matcher matcher{Pattern(text)};
    const Fit result = matcher.fit(Spellings(symbol, true));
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
        REQUIRE(perfregion::glob_matches(glob, text) == (fnmatch(glob.c_str(), text.c_str(), 0) == 0));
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

TEST_CASE("each Fortran compiler's symbols give the same names") {
    for (const char* symbol :
         {"__solver_MOD_sweep", "__solver.impl_MOD_sweep", "_QMsolverPsweep", "_QMsolverSimplPsweep",
          "solver_mp_sweep_", "__solver_MOD_sweep.constprop.0"}) {
        CHECK(name_of(symbol) == "solver::sweep");
        CHECK(fit("Solver::SWEEP", symbol) == Fit::fortran);
        CHECK(fit("SOLVER::*", symbol) == Fit::glob);
    }
    CHECK(name_of("_QMsolverFsweepPinner") == "solver::sweep::inner");
    CHECK(name_of("_QFPinner") == "inner");
    CHECK(name_of("_QQmain") == "_QQmain");
    for (const char* symbol : {"do_it_", "do_it__", "do_it.3"}) CHECK(fit("DO_IT", symbol) == Fit::fortran);
}

TEST_CASE("a coroutine's body has one name with every compiler") {
    for (const char* symbol :
         {"_ZN1S1mEPZNKS_1mEiE16_ZNK1S1mEi.Frame.actor", "_ZNK1S1mEi.actor", "_ZNK1S1mEi.resume"}) {
        CHECK(fit("S::m.resume", symbol) == Fit::exact);
        CHECK(coroutine_of(Demangled(symbol)).value_or(Demangled("")).full == "S::m(int) const");
    }
}

TEST_CASE("the word finder agrees with a plain search") {
    std::mt19937 random(3);
    const auto some_text = [&](size_t longest) {
        std::string text(random() % (longest + 1), ' ');
        for (char& c : text) c = "ab_"[random() % 3];
        return text;
    };
    for (int round = 0; round < 500; ++round) {
        std::vector<std::string> words(1 + random() % 10);
        for (std::string& word : words) word = some_text(4);
        const std::string text = some_text(12);
        std::vector<uint32_t> expected;
        for (uint32_t i = 0; i < words.size(); ++i) {
            if (text.find(words[i]) != std::string::npos) expected.push_back(i);
        }
        std::vector<uint32_t> found;
        WordFinder(std::vector<std::string_view>(words.begin(), words.end())).find(text, found);
        REQUIRE(found == expected);
    }
}
