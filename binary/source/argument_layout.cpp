#include "binary/source/argument_layout.hpp"

#include <algorithm>
#include <string_view>

#include "binary/code/native.hpp"
#include "common/arch/hooks/frames.hpp"

namespace perfregion::binary {
namespace {

constexpr bool kIsX86 = native::kMachine == EM_X86_64;
constexpr uint32_t kFloatRegisters = 8;
constexpr uint32_t kWordBytes = 8;

uint32_t words_of(Dwarf_Die& type) {
    const auto bytes = static_cast<uint32_t>(std::max(dwarf_bytesize(&type), 0));
    return (bytes + kWordBytes - 1) / kWordBytes;
}

// Only its name tells the x87's type from __float128.
bool is_quadruple(Dwarf_Die& type) {
    const char* name = dwarf_diename(&type);
    return name != nullptr && std::string_view(name).ends_with("128");
}

// C++ may pass a class by its address, and Rust does so with all large values.
bool is_copied(Dwarf_Die& type) {
    constexpr int kC17 = 0x2c;
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(&type, &unit, nullptr, nullptr));
    const bool is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
                      language == DW_LANG_C11 || language == kC17;
    return is_c || number_of(type, DW_AT_calling_convention) == DW_CC_pass_by_value;
}

}  // namespace

void ArgumentLayout::add_to_stack(uint32_t words, bool is_aligned_to_two) {
    const uint32_t integer_words = integers_ - std::min(integers_, arch::kRegisterArguments);
    if (is_aligned_to_two) other_words_ += (integer_words + other_words_) % 2;
    other_words_ += words;
}

void ArgumentLayout::add_float(Dwarf_Die& parameter) {
    std::optional<Dwarf_Die> type = type_of(parameter);
    if (!type) return;
    const uint32_t words = words_of(*type);
    const uint32_t parts = number_of(*type, DW_AT_encoding) == DW_ATE_complex_float ? 2 : 1;
    const bool is_wide = words == 2 * parts;
    if (kIsX86 && is_wide && (parts == 2 || !is_quadruple(*type))) return add_to_stack(words, true);
    // x86-64 packs both parts of a small complex number into one register.
    const uint32_t registers = kIsX86 ? std::min(parts, words) : parts;
    if (float_registers_ + registers <= kFloatRegisters) {
        float_registers_ += registers;
        return;
    }
    if (!kIsX86) float_registers_ = kFloatRegisters;  // none that is left is used later
    add_to_stack(words, is_wide);
}

void ArgumentLayout::add_unclear(Dwarf_Die& parameter) {
    is_exact_ = false;
    std::optional<Dwarf_Die> type = type_of(parameter);
    if (kIsX86 && type && words_of(*type) > 2 && is_copied(*type)) add_to_stack(words_of(*type), false);
}

std::optional<uint32_t> ArgumentLayout::word_of(uint32_t index) const {
    if (index < arch::kRegisterArguments || other_words_ == 0) return index;
    if (!is_exact_) return std::nullopt;
    return index + other_words_;
}

}  // namespace perfregion::binary
