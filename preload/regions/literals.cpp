#include "preload/regions/literals.hpp"

#include "preload/objects/loaded.hpp"
#include "preload/regions/spelling.hpp"

namespace perfregion {

bool is_literal(const char* name) {
    const Spelling spelling(name);
    if (spelling.has(trait::kLasting)) return true;
    const auto address = reinterpret_cast<uintptr_t>(spelling.address());
    const LoadedObject* object = object_at(address);
    const Elf64_Phdr* segment = object != nullptr ? object->segment_at(address) : nullptr;
    return segment != nullptr && (segment->p_flags & PF_W) == 0;
}

}  // namespace perfregion
