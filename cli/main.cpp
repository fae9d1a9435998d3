#include "cli/commands/command_line.hpp"
#include "cli/commands/commands.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only memory can run out
    return perfregion::execute(perfregion::parse_command_line({argv + (argc > 0 ? 1 : 0), argv + argc}));
}
