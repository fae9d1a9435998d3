#include "preload/sites/split.hpp"

#include <new>

#include "preload/process/process.hpp"
#include "preload/sites/hooks.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion {
namespace {

void follow(const Hook& function, Hook& of_value) {
    of_value.original = function.original;
    of_value.ops = function.ops;
    of_value.rules = function.rules;
    of_value.has_rules = function.has_rules;
}

Hook* new_hook_of_value(const Hook& function, std::string_view label) {
    const char* name = keep_text(function.name, label);
    Hook* hook = name != nullptr ? new_hook(function.origin, name) : nullptr;
    if (hook != nullptr) follow(function, *hook);
    return hook;
}

}  // namespace

constinit Split::Values Split::no_values{};

Split::Split(Hook& other) : other_(other) {
    // Its pages are faulted in now, and not inside a region.
    for (size_t place = 0; place < std::size(no_values.numbers); place += 1024)
        no_values.numbers[place].load();
    static_cast<void>(*static_cast<volatile uint64_t*>(&no_values.all[0].key));
}

Split::Split(Hook& hook, bool is_always_slow) : Split(hook) {
    other_if_full_ = reinterpret_cast<uintptr_t>(&hook);
    always_slow_ = mask_if(is_always_slow);
}

bool Split::apply_to(Hook& function, plan::Operand planned) {
    function.prelude = usual_prelude(function.origin);
    if (planned.source.from == OperandSource::nothing) return true;
    if (function.split == nullptr) {
        void* memory = allocate_lasting(sizeof(Split));
        Hook* other = memory != nullptr ? new_hook_of_value(function, kOtherLabel) : nullptr;
        if (other == nullptr) return false;
        function.split = new (memory) Split(*other);
    }
    function.prelude = Prelude::split;
    Split& split = *function.split;
    split.operand_ = Operand(planned);
    split.is_of_text_ = planned.source.form == OperandSource::string;
    split.always_slow_ = mask_if(split.is_of_text_);
    split.log2_mask_ = mask_if(planned.source.form == OperandSource::log2);
    // A library that is loaded again has its old hooks, and its code is elsewhere.
    follow(function, split.other_);
    for (uint32_t number = 1; number <= split.size_; ++number)
        follow(function, *split.values_.load()->all[number].hook);
    return true;
}

const Hook* Split::known(const Value& wanted) const {
    const Values& values = *values_;
    for (uint64_t place = place_of(wanted.key);; ++place) {
        const Value& there = values.all[values.numbers[place % std::size(values.numbers)]];
        if (there.hook == nullptr || (there.key == wanted.key && there.label == wanted.label))
            return there.hook;
    }
}

const Hook* Split::add(const Hook& function, Value value) {
    if (values_ == &no_values) {
        void* memory = allocate_lasting(sizeof(Values));
        if (memory == nullptr) return nullptr;
        values_ = static_cast<Values*>(memory);
    }
    value.hook = new_hook_of_value(function, value.label);
    if (value.hook == nullptr) return nullptr;
    value.label = {value.hook->name + std::string_view(function.name).size(), value.label.size()};
    Values& values = *values_;
    values.all[size_ + 1] = value;
    ++size_;
    uint64_t place = place_of(value.key);
    while (values.numbers[place] != 0) place = (place + 1) % std::size(values.numbers);
    values.numbers[place] = size_;
    return value.hook;
}

const Hook& Split::find_or_add(const Hook& function, const arch::EntryFrame& frame, LabelWriter& writer,
                               int thread_id) {
    const uint64_t word = operand_.word_in(frame);
    Value wanted{};
    if (is_of_text_ || (operand_.reference_mask() != 0 && word == 0)) {
        wanted.label = writer.of_text_at(word, thread_id);
        wanted.key = hash_text(kHashStart, wanted.label);
    } else {
        wanted.key = integer_in(frame);
        wanted.label = writer.of_integer(wanted.key, operand_.sign_mask() != 0);
    }
    const bool was_full = other_if_full_ != 0;
    if (const Hook* hook = known(wanted)) return *hook;
    if (was_full) return other_;

    const Lock::Held held(process->patching_lock);
    if (const Hook* hook = known(wanted)) return *hook;
    const Hook* added = size_ < kMaxSplitValues && other_if_full_ == 0 ? add(function, wanted) : nullptr;
    if (added != nullptr) return *added;
    other_if_full_ = reinterpret_cast<uintptr_t>(&other_);
    return other_;
}

}  // namespace perfregion
