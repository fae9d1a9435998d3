// Where this library is installed.
#pragma once
#include "common/base/text.hpp"

namespace perfregion {

// With its last slash, and through any link that the library was reached by.
Path library_folder();

}  // namespace perfregion
