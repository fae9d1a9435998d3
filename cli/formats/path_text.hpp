// The path of each region in turn, as text. Going down a level costs only that level's name.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace perfregion {

class PathText {
public:
    explicit PathText(char separator) : separator_(separator) {}

    // Regions come depth first.
    const std::string& enter(size_t depth, std::string_view step) {
        ends_.resize(depth + 1);
        text_.resize(ends_.back());
        if (depth != 0) text_ += separator_;
        text_ += step;
        ends_.push_back(text_.size());
        return text_;
    }

private:
    char separator_;
    std::string text_;
    std::vector<size_t> ends_;
};

}  // namespace perfregion
