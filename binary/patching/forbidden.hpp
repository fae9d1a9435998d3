// What is never hooked, whatever its instructions are. Each gives the reason, or null.
#pragma once
#include <string_view>

#include "binary/files/object.hpp"

namespace perfregion::binary {

inline constexpr const char* kEntryPoint = "it is the entry point, which is not called";

const char* forbidden_object(const Object& object);
const char* forbidden_name(std::string_view name, bool hooks_return);

}  // namespace perfregion::binary
