// The command line as plain data, for the completions and the manual.
#pragma once
#include <string>
#include <vector>

namespace perfregion {

struct OptionGrammar {
    std::vector<std::string> names;  // with their dashes; the long one is last
    std::string value;               // as the help calls it; empty for a switch
    std::string help;
};

struct CommandGrammar {
    std::string name;
    std::string summary;
    std::string operands;
    std::string footer;
    std::vector<OptionGrammar> options;
};

struct Grammar {
    CommandGrammar top;
    std::vector<CommandGrammar> commands;
};

}  // namespace perfregion
