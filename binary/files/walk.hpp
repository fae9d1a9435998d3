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

inline Range body_of(const Function& function) { return {function.address, function.size}; }

inline bool is_inside(const Function& function, uint64_t address) {
    return body_of(function).contains(address) || function.cold.contains(address);
}

}  // namespace perfregion::binary
