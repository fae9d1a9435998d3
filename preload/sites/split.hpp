// Under --split, each value of a function's argument has a Hook of its own, which is like any other. All
// threads share them, so they agree on which values came too late and go to `other`.
#pragma once
#include <atomic>
#include <cstdint>
#include <string_view>

#include "common/base/hash.hpp"
#include "preload/sites/hook.hpp"
#include "preload/sites/label.hpp"

namespace perfregion {

inline constexpr uint32_t kMaxSplitValues = 256;

class Split {
public:
    // Call it with the patching lock, once all else of `function` is set. False past the limit on hooks.
    static bool apply_to(Hook& function, plan::Operand planned);

    // For calibration: every call goes to `hook`.
    Split(Hook& hook, bool is_always_slow);

    // Null unless one probe tells. It has no branch, so that its cost is one constant.
    [[gnu::always_inline]] const Hook* find(const arch::EntryFrame& frame) const {
        // First, since no value is added once it is set.
        const uint64_t if_new = other_if_full_.load(std::memory_order_acquire);
        const Values& values = *values_.load(std::memory_order_acquire);
        const uint64_t value = integer_in(frame);
        const uint16_t number = values.numbers[place_of(value)].load(std::memory_order_acquire);
        const Value& known = values.all[number];
        const uint64_t if_taken = reinterpret_cast<uintptr_t>(known.hook) & mask_if(known.key == value);
        const uint64_t is_slow =
            always_slow_ | (operand_.reference_mask() & mask_if(operand_.word_in(frame) == 0));
        return reinterpret_cast<const Hook*>(choose(mask_if(number == 0), if_new, if_taken) & ~is_slow);
    }

    // For a pause.
    const Hook& find_or_add(const Hook& function, const arch::EntryFrame& frame, LabelWriter& writer,
                            int thread_id);

private:
    static constexpr unsigned kPlaceBits = 12;

    struct Value {
        uint64_t key;  // the integer, or else a hash of the label
        Hook* hook;
        std::string_view label;
    };
    // It only grows, and readers take no lock.
    struct Values {
        std::atomic<uint16_t> numbers[1U << kPlaceBits];  // from a key's place on, until a 0
        Value all[1 + kMaxSplitValues];
    };
    static Values no_values;

    explicit Split(Hook& other);

    [[gnu::always_inline]] static uint64_t place_of(uint64_t key) {
        return key * kHashFactor >> (64 - kPlaceBits);
    }

    // A size class goes by its lower bound: 0, 1, 2, 4 and so on, and -1, -2, -4.
    [[gnu::always_inline]] uint64_t integer_in(const arch::EntryFrame& frame) const {
        const uint64_t value = operand_.value_in(frame);
        const uint64_t negative = opaque(static_cast<int64_t>(value) >> 63) & operand_.sign_mask();
        const uint64_t magnitude = value ^ negative;
        const uint64_t up_to_top = UINT64_MAX >> __builtin_clzl(magnitude | 1) & mask_if(magnitude != 0);
        return choose(log2_mask_, up_to_top ^ (up_to_top >> 1 | negative), value);
    }

    const Hook* known(const Value& wanted) const;
    const Hook* add(const Hook& function, Value value);

    std::atomic<Values*> values_{&no_values};
    std::atomic<uintptr_t> other_if_full_{0};
    uint64_t always_slow_ = 0;
    uint64_t log2_mask_ = 0;
    Operand operand_{};
    bool is_of_text_ = false;
    uint16_t size_ = 0;
    Hook& other_;
};

}  // namespace perfregion
