// `perfregion __complete WORD...`, which the scripts in packaging/completions/ ask at each Tab.
#pragma once
#include <span>
#include <string>

#include "cli/commands/completion/grammar.hpp"

namespace perfregion {

// `words` follow the command's own name, and the last is the one being typed. The answer's first line is:
//   words            one of the suggestions goes here
//   items            likewise, but the word may go on, so no space follows
//   files, folders   the shell's own completion applies
//   program          another command line has begun, and the second line numbers its first word, from 1
// Otherwise the second line is the start of the word that stays, such as `--events=cycles,`. Each further
// line is a suggestion for the rest of the word, a tab, and its description.
std::string complete(const Grammar& grammar, std::span<const std::string> words);

}  // namespace perfregion
