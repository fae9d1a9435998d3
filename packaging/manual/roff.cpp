#include "packaging/manual/roff.hpp"

#include <fmt/format.h>

#include <sstream>

#include "cli/run/setting_flags.hpp"

namespace perfregion::manual {
namespace {

// So that what is copied from the page works in a shell.
std::string escaped(std::string_view text) {
    std::string result = text.starts_with('.') ? "\\&" : "";
    for (const char c : text) {
        switch (c) {
        case '\\': result += "\\e"; break;
        case '-': result += "\\-"; break;
        case '\'': result += "\\(aq"; break;
        case '`': result += "\\(ga"; break;
        case '^': result += "\\(ha"; break;
        case '~': result += "\\(ti"; break;
        default: result += c;
        }
    }
    return result;
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

// Paragraphs, and examples where lines are indented.
std::string footer(const std::string& text) {
    std::string roff = ".PP\n";
    bool in_example = false;
    for (const std::string& line : lines_of(text)) {
        const bool indented = line.starts_with("  ");
        if (indented != in_example) roff += indented ? ".RS 4\n.EX\n" : ".EE\n.RE\n";
        in_example = indented;
        roff += line.empty() ? ".PP\n" : escaped(line.substr(indented ? 2 : 0)) + "\n";
    }
    return in_example ? roff + ".EE\n.RE\n" : roff;
}

std::string option_entry(const OptionGrammar& option) {
    std::string names;
    for (const std::string& name : option.names)
        names += fmt::format("{}\\fB{}\\fR", names.empty() ? "" : ", ", escaped(name));
    if (!option.value.empty()) names += fmt::format(" \\fI{}\\fR", escaped(option.value));
    std::string roff = fmt::format(".TP\n{}\n", names);
    for (const std::string& line : lines_of(option.help)) roff += escaped(line) + ".\n";
    return roff;
}

}  // namespace

std::string synopsis(const Grammar& grammar) {
    std::string roff;
    for (const CommandGrammar& command : grammar.commands)
        roff += fmt::format(".B perfregion {}\n{}\n.br\n", command.name, escaped(command.operands));
    return roff;
}

std::string options(const CommandGrammar& command) {
    std::string roff;
    for (const OptionGrammar& option : command.options) {
        if (option.names.back() != "--help") roff += option_entry(option);
    }
    return roff;
}

std::string commands(const Grammar& grammar) {
    std::string roff;
    for (const CommandGrammar& command : grammar.commands) {
        roff += fmt::format(".SS \"perfregion {} {}\"\n{}.\n", command.name, escaped(command.operands),
                            escaped(command.summary));
        roff += options(command) + footer(command.footer);
    }
    return roff;
}

std::string variables() {
    std::string roff;
    for (const SettingFlag& flag : kSettingFlags) {
        const std::string_view names = flag.names;
        const std::string separator =
            flag.joiner == 0 ? "" : fmt::format(", with \\(lq{}\\(rq between several values", flag.joiner);
        roff += fmt::format(".TP\n\\fB{}\\fR={}\nAs \\fB{}\\fR{}.\n", flag.variable,
                            flag.type == nullptr ? "1" : fmt::format("\\fI{}\\fR", flag.type),
                            escaped(names.substr(names.find("--"))), separator);
    }
    return roff;
}

}  // namespace perfregion::manual
