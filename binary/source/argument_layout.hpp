// Where the calling convention puts a function's arguments, taken one by one.
#pragma once
#include "binary/files/dies.hpp"

namespace perfregion::binary {

class ArgumentLayout {
public:
    void add_integer() { ++integers_; }
    void add_hidden() { is_exact_ = false; }  // one that may not be there
    void add_float(Dwarf_Die& parameter);
    // A structure or the like. It may take integer registers, or none.
    void add_unclear(Dwarf_Die& parameter);

    // So many of them at least.
    uint32_t integers() const { return integers_; }
    bool is_exact() const { return is_exact_; }
    // Of the integer with that index, if only integers come before it from here on. See ArgumentPlace.
    std::optional<uint32_t> word_of(uint32_t index) const;

private:
    void add_to_stack(uint32_t words, bool is_aligned_to_two);

    uint32_t integers_ = 0;
    uint32_t float_registers_ = 0;
    uint32_t other_words_ = 0;  // on the stack, with padding
    bool is_exact_ = true;
};

}  // namespace perfregion::binary
