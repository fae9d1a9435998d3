// What to say of a command line that is not ours. Many are perf's or likwid-perfctr's.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "cli/commands/completion/grammar.hpp"

namespace perfregion {

std::string unknown_command(const Grammar& grammar, std::string_view word);

// `word` is the whole argument, with any value.
std::string unknown_option(const Grammar& grammar, std::string_view command, std::string_view word);

// `words` begin with `run`.
std::string missing_program(const Grammar& grammar, std::span<const std::string> words);

}  // namespace perfregion
