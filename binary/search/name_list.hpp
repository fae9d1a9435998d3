// The first few of some functions' names, for a message.
#pragma once
#include <algorithm>
#include <string>
#include <vector>

#include "binary/names/quoted.hpp"

namespace perfregion::binary {

class NameList {
public:
    void add(std::string_view name) {
        constexpr size_t kMost = 4;
        constexpr size_t kLongest = 80;
        const std::string shown = function_in_message(name, kLongest);
        if (std::ranges::find(names_, shown) != names_.end()) return;
        has_more_ = names_.size() == kMost;
        if (!has_more_) names_.push_back(shown);
    }
    bool empty() const { return names_.empty(); }
    bool has_more() const { return has_more_; }

    // 'a', 'b' and others
    std::string text() const {
        std::string text;
        for (const std::string& name : names_) text.append(text.empty() ? "" : ", ").append(name);
        return has_more_ ? text + " and others" : text;
    }

private:
    std::vector<std::string> names_;
    bool has_more_ = false;
};

}  // namespace perfregion::binary
