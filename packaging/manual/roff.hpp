// The command line's help, as parts of a man page.
#pragma once
#include <string>

#include "cli/commands/completion/grammar.hpp"

namespace perfregion::manual {

std::string synopsis(const Grammar& grammar);
std::string options(const CommandGrammar& command);
std::string commands(const Grammar& grammar);
// The variables that stand for options of `run`.
std::string variables();

}  // namespace perfregion::manual
