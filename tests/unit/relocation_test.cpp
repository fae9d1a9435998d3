// Displaced x86-64 code is run beside the original. arm64's is followed by a small interpreter.
#include <sys/mman.h>

#include <cstring>
#include <random>
#include <vector>

#include "common/arch/hooks/patch_arm64.hpp"
#include "common/arch/hooks/patch_x86_64.hpp"
#include "common/patching/forbidden.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;
using Code = std::vector<uint8_t>;

namespace {

struct Outcome {
    uint64_t next = 0;
    uint64_t registers[32] = {};
    int steps = 0;
};

// Runs literal loads and branches until control leaves the code.
Outcome follow_arm64(uint32_t instruction, uint64_t from, uint64_t to, bool condition_holds = false) {
    uint8_t code[32] = {};
    arch::Emitter out(code, to);
    REQUIRE(arch::arm64::emit_displaced(out, {reinterpret_cast<const uint8_t*>(&instruction), 4}, from));
    Outcome outcome{to};
    for (; outcome.next - to < out.size(); ++outcome.steps) {
        const auto word = arch::load<uint32_t>(code, outcome.next - to);
        int64_t words = 1;
        if (word >> 26 == 5) {
            words = static_cast<int32_t>(word << 6) >> 6;
        } else if (word >> 24 == 0x58) {
            outcome.registers[word & 31] =
                arch::load<uint64_t>(code, outcome.next - to + size_t{word >> 5 & 0xff} * 4);
        } else if (condition_holds) {
            words = word >> 5 & 0x3fff;
        }
        outcome.next += words * 4;
    }
    return outcome;
}

}  // namespace

TEST_CASE("a displaced arm64 instruction does the same in one step more") {
    std::mt19937_64 random(4);
    for (int round = 0; round < 300; ++round) {
        const uint64_t from = 0x5500000000 + random() % (1 << 20) * 4;
        const uint64_t to = 0x5500000000 - (1 << 20) - random() % (1 << 20) * 16;
        const int64_t offset = static_cast<int64_t>(random() % 16384) - 8192;
        const auto bits = [&](int count) { return static_cast<uint32_t>(offset) & ((1U << count) - 1); };
        const uint32_t reg = random() % 16;
        const auto check = [](const Outcome& outcome, uint64_t next) {
            CHECK(outcome.next == next);
            CHECK(outcome.steps == 2);
            return outcome;
        };
        const uint32_t adr = 0x10000000 | (bits(21) & 3) << 29 | bits(21) >> 2 << 5 | reg;
        CHECK(check(follow_arm64(adr, from, to), from + 4).registers[reg] == from + offset);
        CHECK(check(follow_arm64(adr | 1U << 31, from, to), from + 4).registers[reg] ==
              from / 4096 * 4096 + offset * 4096);
        CHECK(follow_arm64(0x58000000 | bits(19) << 5 | reg, from, to).registers[17] == from + offset * 4);
        check(follow_arm64(0x14000000 | bits(26), from, to), from + offset * 4);
        CHECK(check(follow_arm64(0x94000000 | bits(26), from, to), from + offset * 4).registers[30] ==
              from + 4);
        for (const uint32_t branch : {0x54000001 | bits(19) << 5, 0xb4000000 | bits(19) << 5 | reg,
                                      0x37180000 | bits(14) << 5 | reg}) {
            check(follow_arm64(branch, from, to, true), from + offset * 4);
            check(follow_arm64(branch, from, to, false), from + 4);
        }
    }
}

TEST_CASE("a jump that does not reach is not made") {
    arch::Emitter arm({}, 0x1000);
    CHECK(arch::arm64::emit_patch(arm, 0x1000 + (1 << 27) - 4));
    CHECK_FALSE(arch::arm64::emit_patch(arm, arm.here() + (1 << 27)));
    arch::Emitter x86({}, 0x1000);
    CHECK(arch::x86_64::emit_patch(x86, 0x1005 + uint64_t{INT32_MAX}));
    CHECK_FALSE(arch::x86_64::emit_patch(x86, x86.here() + 6 + INT32_MAX));
}

TEST_CASE("a lap may be put on some functions whose return cannot be hooked") {
    for (const char* name : {"__sigsetjmp", "dlsym", "_Unwind_Resume", "swapcontext"}) {
        CHECK(patching::forbidden_name(name, true) != nullptr);
        CHECK(patching::forbidden_name(name, false) == nullptr);
    }
    CHECK(patching::forbidden_name("_start", false) != nullptr);
    for (const char* name : {"start", "clone_tree", "_", ""})
        CHECK(patching::forbidden_name(name, true) == nullptr);
}

#ifdef __x86_64__

TEST_CASE("a patched x86-64 function returns what it did before") {
    namespace x86 = arch::x86_64;
    REQUIRE(x86::decoder_problem() == nullptr);
    // The function is at 0, a callee at 64, a number at 96, and a pointer to the callee at 104.
    const std::vector<Code> beginnings = {
        {0x48, 0x03, 0x3d, 89, 0, 0, 0},        // add 96(%rip), %rdi
        {0x48, 0x6b, 0x3d, 88, 0, 0, 0, 7},     // imul $7, 96(%rip), %rdi
        {0x48, 0x85, 0xff, 0x78, 59},           // test %rdi, %rdi; js 64
        {0x85, 0xff, 0x78, 60, 0x7a, 58},       // test %edi, %edi; js 64; jp 64
        {0x85, 0xff, 0x0f, 0x89, 56, 0, 0, 0},  // test %edi, %edi; jns 64
        {0xe9, 59, 0, 0, 0},                    // jmp 64
        {0xe8, 59, 0, 0, 0},                    // call 64
        {0xff, 0x15, 98, 0, 0, 0},              // call *104(%rip)
        {0xff, 0x25, 98, 0, 0, 0},              // jmp *104(%rip)
        {0x48, 0x8d, 0x47, 0x05, 0xc3},         // lea 5(%rdi), %rax; ret
    };
    const Code rest = {0x48, 0x8d, 0x47, 0x01, 0xc3};  // lea 1(%rdi), %rax; ret
    const Code callee = {0x48, 0x03, 0x3c, 0x24,
                         0x48, 0x89, 0xf8, 0xc3};  // its argument + its return address
    constexpr size_t kSize = 65536;
    auto* memory = static_cast<uint8_t*>(
        mmap(nullptr, kSize, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(memory != MAP_FAILED);
    const auto base = reinterpret_cast<uint64_t>(memory);

    std::mt19937_64 random(4);
    for (int round = 0; round < 200; ++round) {
        const Code& beginning = beginnings[round % beginnings.size()];
        arch::Emitter original({memory, kSize}, base);
        original.copy(beginning), original.copy(rest), original.align(64);
        original.copy(callee), original.align(32);
        original.put(random(), base + 64);

        const uint64_t argument = random();
        uint64_t results[2] = {};
        // One call site, since the callee sees its return address.
        for (uint64_t& result : results) {
            result = reinterpret_cast<uint64_t (*)(uint64_t)>(memory)(argument);
            const size_t at = 128 + random() % (kSize - 256);
            arch::Emitter displaced({memory + at, 128}, base + at);
            arch::Emitter patch({memory, 5}, base);
            REQUIRE(x86::emit_displaced(displaced, beginning, base));
            std::memset(memory, 0xcc, beginning.size());
            REQUIRE(x86::emit_patch(patch, base + at));
        }
        CHECK(results[0] == results[1]);
    }
    munmap(memory, kSize);
}

TEST_CASE("x86-64 instructions that cannot move are known") {
    // loop, jrcxz, xbegin, int3, syscall, call *8(%rsp)
    for (const Code& code : std::vector<Code>{
             {0xe2, 9}, {0xe3, 9}, {0xc7, 0xf8, 9, 0, 0, 0}, {0xcc}, {0x0f, 0x05}, {0xff, 0x54, 0x24, 8}})
        CHECK(arch::x86_64::Decoder::next(code, 0x1000).immovable != nullptr);
    arch::Emitter far({}, uint64_t{1} << 40);
    CHECK_FALSE(arch::x86_64::emit_displaced(far, Code{0x48, 0x8b, 0x05, 0, 0, 0, 0}, 0x1000));
}

#endif
