#pragma once
#include <string>
#include <vector>

#include "cli/commands/completion/grammar.hpp"
#include "cli/commands/options.hpp"

namespace perfregion {

// `arguments` are those after the command's own name.
Command parse_command_line(const std::vector<std::string>& arguments);

Grammar command_line_grammar();

}  // namespace perfregion
