// Tells functions that were folded into one, since their code is the same, from one function with several
// names.
#pragma once
#include <optional>
#include <unordered_set>

#include "binary/files/object.hpp"
#include "binary/search/name_list.hpp"

namespace perfregion::binary {

// The other functions at an address.
struct Folded {
    NameList surely;
    NameList perhaps;  // without debug information, these may be aliases
};

class FoldingCheck {
public:
    explicit FoldingCheck(const Object& object) : object_(object) {}

    // `symbol` is one of the function's.
    Folded folded_with(const Function& function, const Symbol& symbol);

private:
    enum class Kinship : uint8_t { alias, unknown, folded };
    Kinship kinship(const Function& function, const Symbol& one, const Symbol& other);
    bool is_defined_in_source(const Symbol& symbol);

    const Object& object_;
    std::optional<std::unordered_set<std::string_view>> defined_;
};

}  // namespace perfregion::binary
