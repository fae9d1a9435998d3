// A child of the program may use another C library, whose loader still loads us. There we do nothing.
#pragma once

namespace perfregion {

bool has_glibc();

}  // namespace perfregion
