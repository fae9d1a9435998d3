#include "events/braces.hpp"

#include "common/base/strings.hpp"

namespace perfregion {

Problem parse_braces(std::string_view name, Braces& braces) {
    std::string_view rest = after_chars(name, 1);
    braces.members = trimmed(take_field(rest, '}'));
    rest = trimmed(rest);
    const bool is_closed = name.starts_with('{') && name.find('}') != std::string_view::npos;
    const bool ends_well = rest.empty() || (rest.starts_with(':') && !has_braces(rest));
    if (!is_closed || !ends_well || braces.members.empty() || has_braces(braces.members))
        return Problem(in_quotes(name),
                       " is no group of events; write one as '{cycles,instructions}', in quotes, with no "
                       "other inside it");

    bool user = false;
    bool kernel = false;
    for (const char letter : trimmed(after_chars(rest, 1))) {
        // perf's W lets a group be split, and its S reads all members at once. Both always hold here.
        if (std::string_view("ukUKWS").find(letter) == std::string_view::npos)
            return Problem("unknown modifier in ", in_quotes(name),
                           "; use :u for user mode, :k for kernel mode or :uk for both");
        user |= lower_case(letter) == 'u';
        kernel |= lower_case(letter) == 'k';
    }
    if (user || kernel) braces.modifier.append(':', user ? "u" : "", kernel ? "k" : "");
    return {};
}

}  // namespace perfregion
