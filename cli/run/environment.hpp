// The program's environment: ours, in the same order, with a few variables changed.
#pragma once
#include <unistd.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace perfregion {

class Environment {
public:
    Environment() {
        for (char** entry = environ; *entry != nullptr; ++entry) entries_.emplace_back(*entry);
    }

    // Sets every entry of that name: of several, getenv takes the first and the loader the last.
    void set(std::string_view name, std::string_view value) {
        const std::string prefix = std::string(name) + '=';
        const auto is_named = [&](const std::string& entry) { return entry.starts_with(prefix); };
        if (std::ranges::none_of(entries_, is_named)) entries_.push_back(prefix);
        std::ranges::replace_if(entries_, is_named, prefix + std::string(value));
        changed_.emplace_back(name);
    }

    void remove(std::string_view name) {
        const std::string prefix = std::string(name) + '=';
        std::erase_if(entries_, [&](const std::string& entry) { return entry.starts_with(prefix); });
    }

    bool has_changed(std::string_view name) const {
        return std::ranges::find(changed_, name) != changed_.end();
    }

    const std::vector<std::string>& entries() const { return entries_; }

private:
    std::vector<std::string> entries_;
    std::vector<std::string> changed_;
};

}  // namespace perfregion
