// The demanglers of libiberty, kept within bounds.
#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace perfregion::binary {

// The whole declaration. Where that is too long to be of use, a hash stands for the template arguments and
// the parameters, as in `visit<...1f2e3d4c>(...1f2e3d4c)`.
std::optional<std::string> cxx_declaration(std::string_view symbol);

// In the legacy or the v0 mangling, without hashes.
std::optional<std::string> rust_path(std::string_view symbol);

// `...` and eight digits, for what is left out of a long name.
std::string ellipsis_for(std::string_view whole);

}  // namespace perfregion::binary
