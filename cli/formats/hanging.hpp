// A label with a paragraph beside it.
#pragma once
#include <string>
#include <string_view>

#include "cli/formats/text.hpp"

namespace perfregion {

// Lines of up to 100 columns, made printable. A label too long for the indent has a line of its own.
inline std::string hanging(std::string_view label, std::string_view paragraph, size_t indent) {
    constexpr size_t kColumns = 100;
    std::string text = as_printable(label);
    size_t used = width_of(text);
    if (used != 0 && used + 2 > indent) {
        text += '\n';
        used = 0;
    }
    const std::string printable = as_printable(paragraph);
    for (const std::string_view line : wrapped(printable, kColumns - indent)) {
        text.append(indent - used, ' ').append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
        used = 0;
    }
    return used == 0 ? text : text + '\n';
}

}  // namespace perfregion
