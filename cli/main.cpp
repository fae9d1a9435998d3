#include <variant>

#include "cli/commands/command_line.hpp"
#include "cli/commands/commands.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the variant always holds a value
    const perfregion::Command command =
        perfregion::parse_command_line({argv + (argc > 0 ? 1 : 0), argv + argc});
    return std::visit([](const auto& options) { return perfregion::execute(options); }, command);
}
