// A plan: all that the library needs to hook the functions and loops of one file. The planner makes it
// outside the program. It is one block of bytes: a FilePlan, and what that refers to. Addresses are the
// file's own.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "common/recording/layout.hpp"
#include "common/settings/rules.hpp"

namespace perfregion::plan {

// Changes with this file and with request.hpp, so that a library refuses another release's planner.
inline constexpr uint64_t kMagic = 0x35304e414c505250;  // "PRPLAN05"

// Items that lie `offset` bytes into the block, aligned.
template <class Item>
struct List {
    uint32_t offset;
    uint32_t size;
};
using Bytes = List<uint8_t>;
using Chars = List<char>;

// How an address is written into code. Relative ones count from the address of the bytes that they change.
enum class Encoding : uint16_t {
    absolute64,
    relative32,  // x86-64. The target allows for the rest of the instruction
    branch26,    // arm64's b
};

// What a fixup's target is added to.
enum class Base : uint16_t {
    file,        // the load bias
    code,        // the function's new code
    thunk,       // that of the function's last hook
    loop_begin,  // what a probe calls
    loop_end,
    loop,  // nothing: the target numbers one of the function's loops, and stands for its Hook
};

// Code is planned before it has a place, so each address in it is filled in later.
struct Fixup {
    uint64_t target;
    uint32_t at;  // in the code
    Encoding encoding;
    Base base;
};

// An instruction of new code that stands for one of the function's, so that the simulator can model it there.
// A hook's other instructions only jump on. Those of loops' probes are listed too, with no original.
struct StandIn {
    uint64_t original;
    uint32_t at;  // in the code
    uint8_t original_size;
    bool counts_as_branch = false;
    bool is_inverted = false;         // it is taken when the original is not
    bool counts_jump_back = false;    // once for a hook, wherever its code goes on
    uint64_t added_jumps_before = 0;  // in the function itself, on the way here
};

// What must be in memory, or else this is not the file that was planned for.
struct Expected {
    uint64_t address;
    Bytes bytes;
};

// How to read an integer from a register whose other bits may be anything.
struct IntegerType {
    uint8_t bits;  // 0: unknown
    bool is_signed;
    bool by_reference;  // the register holds its address, as in Fortran. `bits` is then known
};

// An argument or the result.
struct Operand {
    OperandSource source;
    IntegerType type;
};

struct Hook {
    Chars name;  // of its region
    layout::Origin origin;
    // Not of a loop.
    Operand ops = {};
    Operand split = {};
    RuleNumbers rules = {};
};

enum class Method : uint32_t {
    patches,   // they are written over its code
    symbol,    // its dynamic symbols, and the slots that are bound to it, get another address
    resolver,  // likewise, but `address` is an IFUNC's resolver, which tells what they were bound to
};

struct Patch {
    Expected original;
    Bytes bytes;  // as many, or fewer
    List<Fixup> fixups;
};

struct Function {
    uint64_t address;
    Method method;
    List<Hook> hooks;  // innermost first: a call reaches the last one first
    List<Hook> loops;
    uint32_t moves_a_loop;  // 1 if a loop runs as a copy in `code`
    List<Patch> patches;
    Bytes
        code;  // what the patches displace, and the probes. With hooks, its start runs the function as it was
    List<Fixup> fixups;
    List<StandIn> stand_ins;
};

struct Warning {
    Chars kind;
    Chars message;
};

enum class Match : uint8_t {
    none,
    found,
    // It looks like a glob, but a function has this very name; or like a list, but it matches as a whole. It
    // is none in later files.
    literally,
};

// The name of an OpenMP region, without its prefix.
struct Place {
    uint64_t address;
    Chars name;
};

struct alignas(8) FilePlan {
    uint64_t magic;
    uint32_t size;            // of the whole block: a multiple of 8
    uint32_t is_final;        // 1 if asking again would give the same, so that it may be cached
    List<Expected> identity;  // its notes, with the build id
    List<Function> functions;
    List<Match> matches;      // one for each pattern
    List<Place> places;       // by address
    uint32_t has_all_places;  // 1 if the file has no name for any other address
    List<Warning> warnings;
    Bytes data;  // the answer to a request that is not about a file

    template <class Item>
    std::span<const Item> operator[](List<Item> list) const {
        return {reinterpret_cast<const Item*>(reinterpret_cast<const char*>(this) + list.offset), list.size};
    }
    std::string_view text(Chars chars) const { return {(*this)[chars].data(), chars.size}; }
};

}  // namespace perfregion::plan
