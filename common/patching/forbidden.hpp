// What is never hooked, whatever its instructions are. Each gives the reason, or null.
#pragma once
#include <string_view>

#include "common/symbols/object.hpp"

namespace perfregion::patching {

const char* forbidden_object(const symbols::Object& object);
const char* forbidden_name(std::string_view name, bool hooks_return);

}  // namespace perfregion::patching
