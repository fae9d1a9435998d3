// Reads an argument or a result of a hooked call. Nothing here branches: every hook must cost what
// calibration's does.
#pragma once
#include <cstddef>
#include <cstdint>

#include "common/arch/hooks/frames.hpp"
#include "common/plan/layout.hpp"
#include "preload/support/opaque.hpp"

namespace perfregion {

// All zeros reads the first argument, as a whole word.
class Operand {
public:
    Operand() = default;
    explicit Operand(plan::Operand planned)
        : place_(place_of(planned.source.argument_index)),
          unused_bits_(planned.type.bits != 0 ? 64 - planned.type.bits : 0),
          unused_if_small_(planned.type.bits != 0 ? 0 : 32),
          sign_mask_(planned.type.is_signed || planned.type.bits == 0 ? -1 : 0),
          reference_mask_(planned.type.by_reference ? -1 : 0),
          last_byte_(planned.type.by_reference ? planned.type.bits / 8 - 1 : 0) {}

    [[gnu::always_inline]] const uint64_t& word_in(const arch::EntryFrame& frame) const {
        return reinterpret_cast<const uint64_t*>(&frame)[place_];
    }

    // Widened by its sign. With no type known, what fits 32 bits is taken as an int.
    [[gnu::always_inline]] uint64_t value_of(uint64_t word) const {
        const uint64_t unused = unused_bits_ + (unused_if_small_ & mask_if(word >> 32 == 0));
        const uint64_t at_top = word << unused;
        const auto with_sign = static_cast<uint64_t>(static_cast<int64_t>(at_top) >> unused);
        return at_top >> unused | (with_sign & sign_mask());
    }

    // An integer that is passed by reference may end where its page does, so only the aligned words that it
    // lies in are read.
    [[gnu::always_inline]] uint64_t value_in(const arch::EntryFrame& frame) const {
        using Word [[gnu::may_alias]] = uint64_t;
        const uint64_t& argument = word_in(frame);
        const uint64_t follows = reference_mask() & mask_if(argument != 0);
        const uintptr_t first = choose(follows, argument, reinterpret_cast<uintptr_t>(&argument));
        const uintptr_t last = first + (last_byte_ & follows);
        const unsigned shift = first % 8 * 8;
        const uint64_t low = *reinterpret_cast<const Word*>(first & ~7UL);
        const uint64_t high = *reinterpret_cast<const Word*>(last & ~7UL);
        return value_of(low >> shift | high << 1 << (63 - shift));
    }

    [[gnu::always_inline]] uint64_t sign_mask() const { return int64_t{sign_mask_}; }
    [[gnu::always_inline]] uint64_t reference_mask() const { return int64_t{reference_mask_}; }

private:
    // The arguments that no register holds lie just above the frame. The planner has counted what else is
    // there.
    static uint8_t place_of(uint32_t index) {
        static_assert(offsetof(arch::EntryFrame, registers.arguments) == 0);
        constexpr uint32_t kFrameWords = sizeof(arch::EntryFrame) / sizeof(uint64_t);
        return index < arch::kRegisterArguments ? index : kFrameWords + index - arch::kRegisterArguments;
    }

    uint8_t place_;  // in words from the frame's start
    uint8_t unused_bits_;
    uint8_t unused_if_small_;
    int8_t sign_mask_;
    int8_t reference_mask_;
    uint8_t last_byte_;
};

// Where a hook's calls get their number of operations. All zeros counts one for each.
class Ops {
public:
    Ops() = default;
    explicit Ops(plan::Operand planned)
        : operand_(planned),
          argument_mask_(planned.source.from == OperandSource::argument ? -1 : 0),
          result_mask_(planned.source.from == OperandSource::result ? -1 : 0) {}

    // For a hook that reads no argument.
    [[gnu::always_inline]] uint64_t at_entry() const { return result_mask() + 1; }
    [[gnu::always_inline]] uint64_t at_entry(const arch::EntryFrame& frame) const {
        return choose(int64_t{argument_mask_}, as_count(operand_.value_in(frame)), at_entry());
    }
    // 0 unless they are the result.
    [[gnu::always_inline]] uint64_t of_result(uint64_t word) const {
        return as_count(operand_.value_of(word)) & result_mask();
    }
    [[gnu::always_inline]] uint64_t result_mask() const { return int64_t{result_mask_}; }

private:
    // Negative is none, as for a failed read().
    [[gnu::always_inline]] static uint64_t as_count(uint64_t value) {
        return value & ~opaque(static_cast<int64_t>(value) >> 63);
    }

    Operand operand_;
    int8_t argument_mask_;
    int8_t result_mask_;
};

}  // namespace perfregion
