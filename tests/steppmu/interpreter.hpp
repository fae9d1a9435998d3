// Carries out a simple integer instruction on a stopped thread's behalf, which is far quicker than a
// single step. Whatever it declines, the thread executes itself.
#pragma once
#include <utility>

#include "tests/steppmu/alu.hpp"
#include "tests/steppmu/memory.hpp"

class Interpreter {
public:
    // Returns false, having changed nothing, if the instruction must be stepped.
    static bool run(const Instruction& instruction, const Tracee& tracee, Memory& memory,
                    user_regs_struct& regs) {
        const auto& info = instruction.info;
        if (info.mnemonic == ZYDIS_MNEMONIC_INVALID || info.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
            (is_locked(info) && info.mnemonic != ZYDIS_MNEMONIC_OR) || info.address_width != 64 ||
            info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
            !memory.proven(Memory::execute, regs.rip, info.length))
            return false;
        Interpreter interpreter(instruction, tracee, memory, regs);
        interpreter.execute();
        if (interpreter.possible_) regs = interpreter.regs_;
        return interpreter.possible_;
    }

private:
    using Operand = ZydisDecodedOperand;
    using Register = unsigned long long;

    Interpreter(const Instruction& instruction, const Tracee& tracee, Memory& memory,
                const user_regs_struct& regs)
        : info_(instruction.info),
          operands_(instruction.operands),
          tracee_(tracee),
          memory_(memory),
          regs_(regs) {
        regs_.rip += info_.length;
    }

    // A store to memory comes last in each case, since it alone cannot be taken back.
    void execute() {
        const Operand& first = operands_[0];
        const Operand& second = operands_[1];
        if (has_opcode(ZYDIS_OPCODE_MAP_DEFAULT, 0x70) || has_opcode(ZYDIS_OPCODE_MAP_0F, 0x80)) {
            if (condition()) regs_.rip = target();
            return;
        }
        if (has_opcode(ZYDIS_OPCODE_MAP_0F, 0x90)) return set(first, condition());
        if (has_opcode(ZYDIS_OPCODE_MAP_0F, 0x40)) {
            const uint64_t source = get(second);
            return set(first, condition() ? source : get(first));
        }
        switch (info_.mnemonic) {
        case ZYDIS_MNEMONIC_NOP:
        case ZYDIS_MNEMONIC_ENDBR64:
        case ZYDIS_MNEMONIC_LFENCE: return;
        case ZYDIS_MNEMONIC_MOV:
        case ZYDIS_MNEMONIC_MOVZX: return set(first, get(second));
        case ZYDIS_MNEMONIC_CDQE:
        case ZYDIS_MNEMONIC_MOVSX:
        case ZYDIS_MNEMONIC_MOVSXD: return set(first, sign_extended(get(second), second.size));
        case ZYDIS_MNEMONIC_LEA: return set(first, offset(second));
        case ZYDIS_MNEMONIC_PUSH: return push(get(first));
        case ZYDIS_MNEMONIC_POP: require(first.type == ZYDIS_OPERAND_TYPE_REGISTER); return set(first, pop());
        case ZYDIS_MNEMONIC_JMP: regs_.rip = target(); return;
        case ZYDIS_MNEMONIC_CALL: return push(std::exchange(regs_.rip, target()));
        case ZYDIS_MNEMONIC_RET:
            require(info_.operand_count_visible == 0);
            regs_.rip = pop();
            return;
        default: return calculate();
        }
    }

    void calculate() {
        const int count = info_.operand_count_visible;
        const ZydisMnemonic mnemonic = info_.mnemonic;
        const Operand& first = operands_[0];
        // Asked before any operand is, lest a page be put on trial that the instruction never touches.
        const bool known = alu::apply(mnemonic, first.size, 1, 1, 0).has_value();
        if (!require(known && (mnemonic != ZYDIS_MNEMONIC_IMUL || count > 1))) return;

        const uint64_t a = get(operands_[count == 3 ? 2 : 0]);
        const bool unary = count == 1 && info_.meta.category != ZYDIS_CATEGORY_SHIFT &&
                           info_.meta.category != ZYDIS_CATEGORY_ROTATE;
        const auto result = alu::apply(mnemonic, first.size, a, unary ? 0 : get(operands_[1]), regs_.eflags);
        if (!require(result.has_value())) return;
        regs_.eflags = (regs_.eflags & ~alu::kStatusFlags) | (result->flags & alu::kStatusFlags);
        // Our load and store would not be atomic. A fence, `lock or $0`, changes nothing and needs no store.
        if (is_locked(info_))
            require(memory_.proven(Memory::write, address(first), first.size / 8) && result->value == a);
        else if (first.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            set(first, result->value);
    }

    static bool is_locked(const ZydisDecodedInstruction& info) {
        return info.attributes & ZYDIS_ATTRIB_HAS_LOCK;
    }
    bool require(bool condition) {
        possible_ &= condition;
        return condition;
    }
    bool has_opcode(ZydisOpcodeMap map, uint8_t row) const {
        return info_.opcode_map == map && (info_.opcode & 0xf0) == row;
    }
    bool condition() const { return alu::holds(info_.opcode, regs_.eflags); }
    static uint64_t low(uint64_t value, int bits) {
        return bits >= 64 ? value : value & ((uint64_t{1} << bits) - 1);
    }
    static uint64_t sign_extended(uint64_t value, int bits) {
        return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
    }

    Register& whole(ZydisRegister name) {
        using R = user_regs_struct;
        static constexpr Register R::*kOrder[] = {&R::rax, &R::rcx, &R::rdx, &R::rbx, &R::rsp, &R::rbp,
                                                  &R::rsi, &R::rdi, &R::r8,  &R::r9,  &R::r10, &R::r11,
                                                  &R::r12, &R::r13, &R::r14, &R::r15};
        if (name == ZYDIS_REGISTER_RIP) return regs_.rip;
        const unsigned index =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) - ZYDIS_REGISTER_RAX;
        const bool high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
        return regs_.*kOrder[require(index < std::size(kOrder) && !high_byte) ? index : 0];
    }

    uint64_t offset(const Operand& operand) {
        const auto& mem = operand.mem;
        return mem.disp.value + (mem.base != ZYDIS_REGISTER_NONE ? whole(mem.base) : 0) +
               (mem.index != ZYDIS_REGISTER_NONE ? whole(mem.index) * mem.scale : 0);
    }
    uint64_t address(const Operand& operand) {
        if (operand.mem.segment == ZYDIS_REGISTER_FS) return regs_.fs_base + offset(operand);
        if (operand.mem.segment == ZYDIS_REGISTER_GS) return regs_.gs_base + offset(operand);
        return offset(operand);
    }
    uint64_t target() {
        const Operand& operand = operands_[0];
        return get(operand) + (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? regs_.rip : 0);
    }

    uint64_t get(const Operand& operand) {
        if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return operand.imm.value.u;  // sign-extended
        if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) return low(whole(operand.reg.value), operand.size);
        return load(address(operand), operand.size / 8);
    }
    void set(const Operand& operand, uint64_t value) {
        if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY)
            return store(address(operand), operand.size / 8, value);
        Register& to = whole(operand.reg.value);
        const uint64_t kept = operand.size < 32 ? to - low(to, operand.size) : 0;
        to = kept | low(value, operand.size);
    }

    uint64_t load(uint64_t at, size_t size) {
        uint64_t value = 0;
        require(size <= sizeof value && memory_.proven(Memory::read, at, size) &&
                tracee_.load(at, &value, size));
        return value;
    }
    void store(uint64_t at, size_t size, uint64_t value) {
        require(memory_.proven(Memory::write, at, size) && possible_ && tracee_.store(at, &value, size));
    }
    void push(uint64_t value) {
        if (require(info_.operand_width == 64)) store(regs_.rsp -= 8, 8, value);
    }
    uint64_t pop() { return require(info_.operand_width == 64) ? load((regs_.rsp += 8) - 8, 8) : 0; }

    const ZydisDecodedInstruction& info_;
    const Operand* operands_;
    const Tracee& tracee_;
    Memory& memory_;
    user_regs_struct regs_;
    bool possible_ = true;
};
