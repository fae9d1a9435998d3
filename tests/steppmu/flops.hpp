// The floating-point arithmetic of one SSE, AVX or FMA instruction.
#pragma once
#include <Zydis/Zydis.h>

#include <algorithm>
#include <string_view>

struct Flops {
    // In the order of the bits of AMD's unit mask.
    enum Kind { add, multiply, divide, fused };

    unsigned elements = 0;  // 0 for any other instruction
    Kind kind = add;
    bool is_double = false;

    unsigned on_each_element() const { return kind == fused ? 2 : 1; }
    unsigned total() const { return elements * on_each_element(); }
    unsigned bits() const { return elements * (is_double ? 64 : 32); }
};

// By the mnemonic: an optional v, the operation, then s or p for scalar or packed, then s or d.
inline Flops flops_of(ZydisMnemonic mnemonic, const ZydisDecodedOperand& destination) {
    struct Operation {
        std::string_view stem;
        Flops::Kind kind;
    };
    static constexpr Operation kOperations[] = {
        {"add", Flops::add},     {"sub", Flops::add},      {"mul", Flops::multiply},
        {"div", Flops::divide},  {"sqrt", Flops::divide},  {"fmadd", Flops::fused},
        {"fmsub", Flops::fused}, {"fnmadd", Flops::fused}, {"fnmsub", Flops::fused}};

    std::string_view name = ZydisMnemonicGetString(mnemonic);
    if (name.starts_with('v')) name.remove_prefix(1);
    const bool is_scalar = name.ends_with("ss") || name.ends_with("sd");
    const bool is_packed = name.ends_with("ps") || name.ends_with("pd");
    const auto* operation =
        std::ranges::find_if(kOperations, [&](const Operation& each) { return name.starts_with(each.stem); });
    if (operation == std::end(kOperations) || !(is_scalar || is_packed)) return {};

    Flops flops{1, operation->kind, name.ends_with('d')};
    const unsigned register_bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, destination.reg.value);
    if (is_packed) flops.elements = register_bits / flops.bits();
    return flops;
}
