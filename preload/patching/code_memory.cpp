#include "preload/patching/code_memory.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>

#include "common/arch/hooks/code.hpp"
#include "common/base/sys.hpp"
#include "preload/sampling/own_code.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/simulation.hpp"

namespace perfregion {
namespace {

uintptr_t page_size() { return getauxval(AT_PAGESZ); }

// The address is only a hint, so nothing is ever mapped over.
std::span<uint8_t> map_at(uintptr_t address, size_t size) {
    const long memory =
        sys::call(SYS_mmap, address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return sys::failed(memory) ? std::span<uint8_t>() : std::span(reinterpret_cast<uint8_t*>(memory), size);
}

// Valgrind chooses no address under 64 MiB, so code there takes no place that the program would have got.
std::span<uint8_t> map_below_simulated_libraries(const LoadedObject& object, size_t size) {
    constexpr uintptr_t kEnd = uintptr_t{64} << 20;
    constexpr uintptr_t kStart = kEnd / 2;
    static uintptr_t lowest_used = kEnd;
    if (size > lowest_used - kStart || object.end > kStart + arch::kJumpReach / 2) return {};
    const std::span<uint8_t> memory = map_at(lowest_used - size, size);
    if (reinterpret_cast<uintptr_t>(memory.data()) == lowest_used - size) {
        lowest_used -= size;
        return memory;
    }
    unmap_code(memory);
    return {};
}

}  // namespace

std::span<uint8_t> map_code_anywhere(size_t size) { return map_at(0, round_up(size, page_size())); }

std::span<uint8_t> map_code_near(const LoadedObject& object, size_t size) {
    constexpr uintptr_t kLowest = 65536;
    size = round_up(size, page_size());
    if (is_simulated()) {
        if (const std::span<uint8_t> memory = map_below_simulated_libraries(object, size); !memory.empty())
            return memory;
    }
    const uintptr_t start = object.start / page_size() * page_size();
    for (uintptr_t distance = size; distance < arch::kJumpReach && distance + kLowest <= start;
         distance += round_up(distance / 4, page_size())) {
        const std::span<uint8_t> memory = map_at(start - distance, size);
        const auto address = reinterpret_cast<uintptr_t>(memory.data());
        if (memory.empty() || address == start - distance) return memory;
        // The kernel's own choice is among the libraries, where it blocks nothing.
        const uintptr_t span = std::max(address + size, object.end) - std::min(address, start);
        if (!object.is_program() && span < arch::kJumpReach / 2) return memory;
        unmap_code(memory);
    }
    return {};
}

bool seal(std::span<uint8_t> code) {
    name_hook_code(code);
    sampling::add_own_code(code);
    arch::flush_instructions(reinterpret_cast<uintptr_t>(code.data()), code.size());
    return sys::call(SYS_mprotect, code.data(), code.size(), PROT_READ | PROT_EXEC) == 0;
}

void unmap_code(std::span<uint8_t> code) { unmap_memory(code.data(), code.size()); }

}  // namespace perfregion
