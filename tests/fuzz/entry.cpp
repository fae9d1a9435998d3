// libFuzzer's entry. The executable is built once for each target.
#include <cstdint>

#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    perfregion::fuzz::PERFREGION_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
    return 0;
}
