// Reads the program's memory at addresses that may be bad. The kernel tells, so no signal is raised.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

namespace perfregion {

// Of an aligned word. False too if the program's seccomp filter forbids asking.
bool is_readable(uintptr_t address);

// At start-up, before the first peek_text().
void prepare_peeking();

struct PeekedText {
    size_t size;
    bool is_whole;  // a NUL follows it
};

// Copies until a NUL, the end of `buffer`, or a page that cannot be read. It touches no page past the NUL's.
PeekedText peek_text(uintptr_t address, std::span<char> buffer, int thread_id);

}  // namespace perfregion
