// Language runtimes that walk their own stacks. They look each return address up in tables of their own, and
// end the program, or miss live objects, at one of ours.
#pragma once
#include <string_view>

#include "binary/files/object.hpp"

namespace perfregion::binary {

// Lists are separated by spaces, and a name may end in * for any rest.
struct Runtime {
    std::string_view name;
    std::string_view files;
    std::string_view defines;  // any one of these symbols shows it, in a file of any name
    std::string_view imports =
        {};  // these show code that it has compiled, or that its own code calls directly
    // In a file of another name, only these are its own. Empty if the others cannot be told from them.
    std::string_view functions = {};
};

class RuntimeCheck {
public:
    explicit RuntimeCheck(const Object& object);

    // The name of the runtime that may look at this function's return address, or empty.
    std::string_view runtime_of(const Function& function) const;

private:
    struct Found {
        std::string_view name;
        std::string_view functions;
    };
    std::vector<Found> found_;
};

}  // namespace perfregion::binary
