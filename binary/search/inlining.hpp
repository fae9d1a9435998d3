// Where functions were inlined, from DWARF.
#pragma once
#include <string>
#include <vector>

#include "binary/files/object.hpp"
#include "binary/search/pattern.hpp"

namespace perfregion::binary {

// The first few of some names, for a message.
class NameList {
public:
    void add(std::string_view name);
    bool empty() const { return names_.empty(); }
    // 'a', 'b' and others
    std::string text() const;

private:
    std::vector<std::string> names_;
    bool has_more_ = false;
};

struct InlineQuery {
    const Pattern* pattern;
    NameList* hosts;  // gains the functions that hold an inlined copy of what the pattern names
};

// Answers all in one pass over the file's DWARF.
void find_inlined(const Object& object, std::span<const InlineQuery> queries);

}  // namespace perfregion::binary
