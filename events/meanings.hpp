// What the kernel's generic names count on each vendor's CPUs.
#pragma once
#include <string_view>

#include "events/cpu_model.hpp"

namespace perfregion {

// Empty where the name says all, or the vendor is another.
std::string_view meaning_on(Vendors vendor, std::string_view generic_name);

}  // namespace perfregion
