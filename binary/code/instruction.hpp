// Machine code, read and written, in the terms that both architectures share.
#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "common/plan/layout.hpp"

namespace perfregion::binary {

using Bytes = std::span<const uint8_t>;

template <class T>
T load(Bytes bytes, size_t offset = 0) {
    T value;
    __builtin_memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

enum class Flow : uint8_t { next, branch, jump, call, indirect_jump, indirect_call, stop };

struct Instruction {
    uint8_t size = 0;  // 0: not an instruction
    Flow flow = Flow::next;
    uint64_t target = 0;              // of a branch, jump or call
    uint64_t refers_to = 0;           // the address that it reads or computes, where the code tells
    const char* immovable = nullptr;  // why it cannot run at another address

    // A read through the stack or frame pointer, which may be of the return address.
    bool reads_stack = false;
    uint8_t base_register = 0;  // DWARF's number
    int64_t offset = 0;
    bool moves_stack = false;
    bool reads_link_register = false;

    bool has_target() const { return flow == Flow::branch || flow == Flow::jump || flow == Flow::call; }
    bool is_call() const { return flow == Flow::call || flow == Flow::indirect_call; }
    bool ends_flow() const { return flow == Flow::jump || flow == Flow::indirect_jump || flow == Flow::stop; }
};

// What some bytes would refer to, if an instruction began there.
struct Reference {
    uint64_t address = 0;  // 0: nothing
    bool is_branch = false;
};

// Code that has no place yet. Its fixups say where addresses go, once it has one.
struct Code {
    std::vector<uint8_t> bytes;
    std::vector<plan::Fixup> fixups;
    std::vector<plan::StandIn> stand_ins;

    void copy(Bytes more) {
        for (const uint8_t byte : more) bytes.push_back(byte);
    }
    template <class... Values>
    void put(Values... values) {
        (copy({reinterpret_cast<const uint8_t*>(&values), sizeof values}), ...);
    }
    // For the field that begins `ahead` bytes after the present end.
    void fix_up(plan::Encoding encoding, uint64_t target, size_t ahead = 0,
                plan::Base base = plan::Base::file) {
        fixups.push_back({target, static_cast<uint32_t>(bytes.size() + ahead), encoding, base});
    }
    // For the instruction that is put next.
    void stand_in_for(uint64_t address, uint8_t size, bool counts_as_branch, bool is_inverted = false) {
        stand_ins.push_back({address, static_cast<uint32_t>(bytes.size()), size, counts_as_branch,
                             is_inverted, bytes.empty()});
    }
    void put_address(uint64_t target, plan::Base base = plan::Base::file) {
        fix_up(plan::Encoding::absolute64, target, 0, base);
        put(uint64_t{0});
    }
};

}  // namespace perfregion::binary
