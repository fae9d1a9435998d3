#pragma once

namespace perfregion {

// Whether the name's text lies in a read-only segment of a loaded object, or lasts for ever. Its address can
// then stand for it.
bool is_literal(const char* name);

}  // namespace perfregion
