// Displaced x86-64 code is run beside the original. arm64's is followed by a small interpreter.
#include <sys/mman.h>

#include <cstring>
#include <random>
#include <vector>

#include "binary/code/arm64.hpp"
#include "binary/code/x86_64.hpp"
#include "binary/patching/forbidden.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;
using MachineCode = std::vector<uint8_t>;

namespace {

// As the library does it.
MachineCode placed_at(const binary::Code& code, uint64_t place, uint64_t bias) {
    MachineCode bytes = code.bytes;
    for (const plan::Fixup& fixup : code.fixups) {
        const bool is_absolute = fixup.encoding == plan::Encoding::absolute64;
        uint64_t value = bias + fixup.target - (is_absolute ? 0 : place + fixup.at);
        if (fixup.encoding == plan::Encoding::branch26)
            value = (value / 4 & 0x3ffffff) | binary::load<uint32_t>(bytes, fixup.at);
        std::memcpy(&bytes[fixup.at], &value, is_absolute ? 8 : 4);
    }
    return bytes;
}

struct Outcome {
    uint64_t next = 0;
    uint64_t registers[32] = {};
    int steps = 0;
};

// Runs literal loads and branches until control leaves the code.
Outcome follow_arm64(uint32_t instruction, uint64_t from, uint64_t to, bool condition_holds = false) {
    constexpr uint64_t kBias = 0x5400000000;
    const binary::Bytes original(reinterpret_cast<const uint8_t*>(&instruction), 4);
    const MachineCode code = placed_at(binary::arm64::displaced_code(original, from - kBias), to, kBias);
    Outcome outcome{to};
    for (; outcome.next - to < code.size(); ++outcome.steps) {
        const auto word = binary::load<uint32_t>(code, outcome.next - to);
        int64_t words = 1;
        if (word >> 26 == 5) {
            words = static_cast<int32_t>(word << 6) >> 6;
        } else if (word >> 24 == 0x58) {
            outcome.registers[word & 31] =
                binary::load<uint64_t>(code, outcome.next - to + size_t{word >> 5 & 0xff} * 4);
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

TEST_CASE("a lap may be put on some functions whose return cannot be hooked") {
    for (const char* name : {"__sigsetjmp", "dlsym", "_Unwind_Resume", "swapcontext"}) {
        CHECK(binary::forbidden_name(name, true) != nullptr);
        CHECK(binary::forbidden_name(name, false) == nullptr);
    }
    CHECK(binary::forbidden_name("_start", false) != nullptr);
    for (const char* name : {"start", "clone_tree", "_", ""})
        CHECK(binary::forbidden_name(name, true) == nullptr);
}

#ifdef __x86_64__

TEST_CASE("a patched x86-64 function returns what it did before") {
    namespace x86 = binary::x86_64;
    REQUIRE(x86::decoder_problem() == nullptr);
    // The function is at 0, a callee at 64, a number at 96, and a pointer to the callee at 104.
    const std::vector<MachineCode> beginnings = {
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
    const MachineCode rest = {0x48, 0x8d, 0x47, 0x01, 0xc3};  // lea 1(%rdi), %rax; ret
    const MachineCode callee = {0x48, 0x03, 0x3c, 0x24,
                                0x48, 0x89, 0xf8, 0xc3};  // its argument + its return address
    constexpr size_t kSize = 65536;
    auto* memory = static_cast<uint8_t*>(
        mmap(nullptr, kSize, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(memory != MAP_FAILED);
    const auto base = reinterpret_cast<uint64_t>(memory);

    std::mt19937_64 random(4);
    for (int round = 0; round < 200; ++round) {
        const MachineCode& beginning = beginnings[round % beginnings.size()];
        std::ranges::copy(rest, std::ranges::copy(beginning, memory).out);
        std::ranges::copy(callee, memory + 64);
        const uint64_t data[] = {random(), base + 64};
        std::memcpy(memory + 96, data, sizeof data);

        const uint64_t argument = random();
        uint64_t results[2] = {};
        // One call site, since the callee sees its return address.
        for (uint64_t& result : results) {
            result = reinterpret_cast<uint64_t (*)(uint64_t)>(memory)(argument);
            const size_t at = 128 + random() % (kSize - 256);
            std::ranges::copy(placed_at(x86::displaced_code(beginning, 0), base + at, base), memory + at);
            std::memset(memory, 0xcc, beginning.size());
            std::ranges::copy(placed_at(x86::entry_patch(), base, base + at), memory);
        }
        CHECK(results[0] == results[1]);
    }
    munmap(memory, kSize);
}

TEST_CASE("x86-64 instructions that cannot move are known") {
    // loop, jrcxz, xbegin, int3, syscall, call *8(%rsp)
    for (const MachineCode& code : std::vector<MachineCode>{
             {0xe2, 9}, {0xe3, 9}, {0xc7, 0xf8, 9, 0, 0, 0}, {0xcc}, {0x0f, 0x05}, {0xff, 0x54, 0x24, 8}})
        CHECK(binary::x86_64::Decoder::next(code, 0x1000).immovable != nullptr);
}

#endif
