// An object's direct jumps and calls that reach far, by their targets. Decoding a whole object would take
// seconds, so these are all the bytes that would be one if an instruction began there.
#pragma once
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace perfregion::binary {

class Object;
struct Range;

struct Jump {
    uint64_t source;
    uint64_t target;
};

class FarJumps {
public:
    explicit FarJumps(const Object& object);

    // In the order of their targets.
    std::vector<Jump> into(Range code) const;

private:
    // Sorting them all would take longer than finding them.
    std::unordered_map<uint64_t, std::vector<Jump>> by_page_;
};

}  // namespace perfregion::binary
