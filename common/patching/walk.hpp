#pragma once
#include "common/arch/hooks/patch_native.hpp"
#include "common/symbols/object.hpp"

namespace perfregion::patching {

// Calls visit(instruction, address) in order, until it returns false. Fails at bytes that are no instruction.
template <class Visit>
bool walk(const symbols::Object& object, symbols::Range range, Visit visit) {
    native::Decoder decoder;
    arch::Bytes code = object.bytes(range.address, range.size);
    for (uint64_t address = range.address; address < range.end();) {
        const arch::Instruction instruction = decoder.next(code, address);
        if (instruction.size == 0) return false;
        if (!visit(instruction, address)) break;
        address += instruction.size;
        code = code.subspan(instruction.size);
    }
    return true;
}

inline symbols::Range body_of(const symbols::Function& function) { return {function.address, function.size}; }

inline bool is_inside(const symbols::Function& function, uint64_t address) {
    return body_of(function).contains(address) || function.cold.contains(address);
}

}  // namespace perfregion::patching
