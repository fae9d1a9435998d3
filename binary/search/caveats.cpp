#include "binary/search/caveats.hpp"

#include <fmt/format.h>

#include "binary/files/walk.hpp"
#include "binary/source/signatures.hpp"

namespace perfregion::binary {
namespace {

bool makes_calls(const Object& object, const Function& function) {
    bool calls = false;
    walk(object, body_of(function), [&](const Instruction& instruction, uint64_t) {
        calls = instruction.is_call();
        return !calls;
    });
    return calls;
}

std::string coroutine_clause(const Object& object, const Match& match) {
    if (!match.body.empty()) {
        return fmt::format(
            "it is a coroutine, and its body runs as {}, with a call for each time that it is resumed",
            function_in_message(match.body));
    }
    if (!looks_mangled(match.symbol->name())) return {};
    // All that an async function does itself is to store its arguments.
    if (!match.possible_body.empty() && !makes_calls(object, match.function)) {
        return fmt::format(
            "if it is async, it only makes a future, and its body runs as {}: hook that, or build with -g",
            function_in_message(match.possible_body));
    }
    if (has_dwarf(object.file()) && Demangled(match.symbol->name()).mangling == Mangling::rust &&
        returns_future(object, match.function.address))
        return "it is async and only makes a future; its body was inlined where that is awaited, so hook "
               "there";
    return {};
}

}  // namespace

std::vector<Caveat> Caveats::of(const Match& match, const Pattern& pattern) {
    std::vector<Caveat> caveats;
    if (match.symbol == nullptr) return caveats;
    if (match.function.symbols.size() > 1) {
        const Folded folded = folding_.folded_with(match.function, *match.symbol);
        if (!folded.surely.empty()) {
            caveats.push_back(
                {"folded", fmt::format("it was folded into one with {}, since the code is the same, so calls "
                                       "by any of these names are counted",
                                       folded.surely.text())});
        } else if (!folded.perhaps.empty() && !pattern.is_glob()) {
            caveats.push_back(
                {"folded",
                 fmt::format("it shares its address with {}, as an alias or since the code is the same, "
                             "so calls by any of these names are counted",
                             folded.perhaps.text())});
        }
    }
    if (pattern.is_glob()) return caveats;
    if (std::string clause = coroutine_clause(object_, match); !clause.empty())
        caveats.push_back({"coroutine", std::move(clause)});
    return caveats;
}

}  // namespace perfregion::binary
