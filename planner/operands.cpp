#include "planner/operands.hpp"

#include <fmt/format.h>

#include "binary/source/signatures.hpp"

namespace perfregion::planner {
namespace {

// The library keeps an argument's place, with the size of its own frame, in a byte.
constexpr uint32_t kLastWord = 127;

void find_type(const binary::Object& object, Option option, plan::Operand& operand, Target& target) {
    const binary::Function& function = target.match->function;
    const auto refuse = [&](fmt::format_string<const char*> reason) {
        target.refuse(fmt::format(reason, flag_of(option)));
    };
    if (target.is_refused() || operand.source.from == OperandSource::nothing || function.is_ifunc) return;
    if (target.match->is_clone)
        return refuse("the compiler may have moved this clone's arguments and result, which {} reads");
    if (target.match->is_body)
        return refuse(
            "it is the body of a coroutine that was inlined, and lacks the arguments and result that {} "
            "reads");
    if (operand.source.from == OperandSource::result) {
        operand.type = binary::result_type(object, function.address);
        return;
    }
    operand.type = binary::argument_type(object, function.address, operand.source.argument_index);
    const binary::ArgumentPlace place =
        binary::argument_place(object, function.address, operand.source.argument_index);
    if (place.kind == binary::ArgumentPlace::missing) {
        // These apply to functions of many signatures, whose calls are still wanted.
        const bool is_bare_ops = option == Option::ops && target.rules[option] == 0;
        operand = {};
        if (is_bare_ops || !target.is_named_exactly) return;
        return refuse(
            "it lacks the argument that {} names: argN counts only integers and pointers, and PATTERN=none "
            "exempts a function");
    }
    if (place.kind == binary::ArgumentPlace::unknown || place.word > kLastWord)
        return refuse("the argument that {} names is on the stack, at a place that its types do not tell");
    operand.source.argument_index = static_cast<uint8_t>(place.word);
    if (operand.source.form == OperandSource::string) {
        if (binary::is_fortran(object, function))
            return refuse("it is Fortran, whose texts have no end that {} could find");
        if (operand.type.bits == 0 || operand.type.bits == 64) return;
        return refuse(
            "the argument that {} names as a string is no pointer: leave out :string, or name another");
    }
    // An address would pass for the number.
    if (operand.type.bits != 0 || !binary::is_fortran(object, function)) return;
    if (object.debug_info().unit_at(function.address))
        return refuse(
            "it is Fortran, and its debug information does not show the argument that {} names to be an "
            "integer");
    refuse(
        "it is Fortran, so {} needs debug information to tell how its argument is passed: build it with -g");
}

}  // namespace

void find_operand_types(const binary::Object& object, Target& target) {
    find_type(object, Option::ops, target.ops, target);
    find_type(object, Option::split, target.split, target);
}

}  // namespace perfregion::planner
