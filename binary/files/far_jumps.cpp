#include "binary/files/far_jumps.hpp"

#include <algorithm>

#include "binary/code/native.hpp"
#include "binary/files/object.hpp"

namespace perfregion::binary {
namespace {

constexpr uint64_t kJumpPageBytes = 4096;

}  // namespace

FarJumps::FarJumps(const Object& object) {
    for (const Range& range : object.executable_ranges()) {
        // The last instruction is looked at with what follows it.
        const Bytes code = object.bytes(range.address, range.size + 8);
        const size_t size = std::min<size_t>(range.size, code.size());
        for (size_t at = 0; at < size; at += native::kInstructionAlignment) {
            const Reference guess = native::far_reference(code.subspan(at), range.address + at);
            // Few bytes that only look like a branch lead into code.
            if (guess.is_branch && object.is_executable(guess.address))
                by_page_[guess.address / kJumpPageBytes].push_back({range.address + at, guess.address});
        }
    }
}

std::vector<Jump> FarJumps::into(Range code) const {
    std::vector<Jump> jumps;
    for (uint64_t page = code.address / kJumpPageBytes; page <= code.end() / kJumpPageBytes; ++page) {
        const auto found = by_page_.find(page);
        if (found == by_page_.end()) continue;
        for (const Jump& jump : found->second) {
            if (code.contains(jump.target)) jumps.push_back(jump);
        }
    }
    std::ranges::sort(jumps, {}, &Jump::target);
    return jumps;
}

}  // namespace perfregion::binary
