// Where a function was inlined, from DWARF.
#pragma once
#include "common/symbols/pattern.hpp"

namespace perfregion::symbols {

// The functions that hold an inlined copy of what a pattern names.
class InlinedInto {
public:
    void look_in(const Object& object, const Pattern& pattern);
    void add(std::string_view name);

    bool empty() const { return count_ == 0; }
    // 'a', 'b' and others
    Text<400> list() const;

private:
    static constexpr size_t kMost = 4;
    Text<88> names_[kMost];
    size_t count_ = 0;
    bool has_more_ = false;
};

}  // namespace perfregion::symbols
