// Lists as people write them. Commas, semicolons and line ends divide the items.
#pragma once
#include <string_view>

namespace perfregion {

inline constexpr std::string_view kDividers = ",;\r\n";

// Removes the first item, and returns it trimmed; it may be empty. Nothing divides inside brackets, as in
// f(int, long), nor does the comma of `operator,` or one between digits, which is part of a number.
std::string_view take_item(std::string_view& list);

// Whether take_item() finds a divider. The end of a signature, such as `*, int)`, has none.
bool is_list(std::string_view text);

// For each item that is not empty.
template <class Visit>
void for_each_item(std::string_view list, Visit visit) {
    while (!list.empty()) {
        if (const std::string_view item = take_item(list); !item.empty()) visit(item);
    }
}

}  // namespace perfregion
