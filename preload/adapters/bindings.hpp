// The members of perfregion_abi that serve other languages.
#pragma once
#include <cstdint>

namespace perfregion {

const char* name_for_binding(const char* text, uint64_t length, uint32_t traits);
void begin_padded(const char* text, uint64_t length);
void end_padded(const char* text, uint64_t length, uint64_t ops);

}  // namespace perfregion
