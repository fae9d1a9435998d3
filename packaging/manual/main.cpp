// Writes the man page: a template, with each line such as @COMMANDS@ replaced from the command line's help.
#include <fmt/format.h>

#include <fstream>
#include <map>

#include "cli/commands/command_line.hpp"
#include "packaging/manual/roff.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): any failure should end the build
    namespace manual = perfregion::manual;
    if (argc != 3) {
        fmt::print(stderr, "usage: write-manual TEMPLATE PAGE\n");
        return 2;
    }
    const perfregion::Grammar grammar = perfregion::command_line_grammar();
    const std::map<std::string, std::string> parts{
        {"@TITLE@", ".TH PERFREGION 1 \"\" \"perfregion " PERFREGION_VERSION "\" \"User Commands\"\n"},
        {"@SYNOPSIS@", manual::synopsis(grammar)},
        {"@OPTIONS@", manual::options(grammar.top)},
        {"@COMMANDS@", manual::commands(grammar)},
        {"@VARIABLES@", manual::variables()}};
    std::ifstream source(argv[1]);
    std::ofstream page(argv[2]);
    for (std::string line; std::getline(source, line);) {
        const auto part = parts.find(line);
        page << (part == parts.end() ? line + "\n" : part->second);
    }
    if (source.eof() && page.flush()) return 0;
    fmt::print(stderr, "write-manual: cannot read '{}' or write '{}'\n", argv[1], argv[2]);
    return 1;
}
