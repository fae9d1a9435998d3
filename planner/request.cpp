#include "planner/request.hpp"

#include <stdexcept>

#include "common/base/strings.hpp"
#include "common/plan/request.hpp"
#include "common/settings/patterns.hpp"

namespace perfregion::planner {

std::string_view Request::word() {
    if (rest_.find('\0') == std::string_view::npos) throw std::invalid_argument("the request is cut short");
    return take_field(rest_, '\0');
}

// The library has warned of bad items, and leaves out the same.
Rules Request::rules() {
    Rules rules;
    Problem ignored;
    for (const Option option : layout::kOptions) rules.read(option, word(), ignored);
    return rules;
}

RequestedPatterns Request::patterns() {
    RequestedPatterns requested;
    for (std::string_view text = word(); !text.empty(); text = word()) {
        const char letter = lower_case(text.front());
        const size_t index = plan::kPatternLetters.find(letter, 1);
        if (index == std::string_view::npos) throw std::invalid_argument("a pattern is of no known kind");
        const auto origin = static_cast<layout::Origin>(index);
        if (origin == layout::Origin::loop) {
            requested.loops.emplace_back(text.substr(1));
            continue;
        }
        if (!requested.loops.empty()) throw std::invalid_argument("a function's pattern follows a loop's");
        requested.origins.push_back(origin);
        requested.patterns.emplace_back(text.substr(1));
        const bool is_literal = letter != text.front();
        if (may_be_several(text.substr(1), origin)) {
            requested.joined.push_back({requested.patterns.size() - 1, 0, is_literal});
            for_each_item(text.substr(1), [&](std::string_view) { ++requested.joined.back().items; });
        } else if (is_literal) {
            requested.patterns.back().take_literally();
        }
    }
    return requested;
}

RequestedFile Request::file() {
    const std::string_view path = word();
    return {std::string(path), std::string(word())};
}

std::vector<RequestedFile> Request::files() {
    std::vector<RequestedFile> all;
    while (!rest_.empty()) all.push_back(file());
    return all;
}

}  // namespace perfregion::planner
