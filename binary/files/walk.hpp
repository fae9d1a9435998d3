#pragma once
#include "binary/code/native.hpp"
#include "binary/files/object.hpp"

namespace perfregion::binary {

// Calls visit(instruction, address) in order, until it returns false. Fails at bytes that are no instruction.
template <class Visit>
bool walk(const Object& object, Range range, Visit visit) {
    native::Decoder decoder;
    Bytes code = object.bytes(range.address, range.size);
    for (uint64_t address = range.address; address < range.end();) {
        const Instruction instruction = decoder.next(code, address);
        if (instruction.size == 0) return false;
        if (!visit(instruction, address)) break;
        address += instruction.size;
        code = code.subspan(instruction.size);
    }
    return true;
}

// 0 if the code there does more than jump through memory.
inline uint64_t slot_of_plt_entry(const Object& object, uint64_t address) {
    uint64_t slot = 0;
    Flow last = Flow::next;
    walk(object, {address, 24}, [&](const Instruction& instruction, uint64_t) {
        if (instruction.refers_to != 0) slot = instruction.refers_to;
        last = instruction.flow;
        return last == Flow::next;
    });
    return last == Flow::indirect_jump ? slot : 0;
}

inline Range body_of(const Function& function) { return {function.address, function.size}; }

inline bool is_inside(const Function& function, uint64_t address) {
    return body_of(function).contains(address) || function.cold.contains(address);
}

}  // namespace perfregion::binary
