#include "preload/adapters/bindings.hpp"

#include "preload/adapters/names.hpp"
#include "preload/bracket/readers.hpp"

namespace perfregion {
namespace {

// Apart, so that the usual end saves no register.
[[gnu::noinline]] void end_copied(const char* text, uint64_t length, uint64_t ops) {
    perfregion_own_abi.end(copied_name(text, length, trait::kPadded), ops);
}

}  // namespace

const char* name_for_binding(const char* text, uint64_t length, uint32_t traits) {
    // A later binding may give traits that this library does not know.
    const uint32_t known = traits & trait::kScoped;
    return (traits & trait::kLasting) != 0 ? copied_name(text, length, known)
                                           : counted_name(text, length, known);
}

void begin_padded(const char* text, uint64_t length) {
    perfregion_own_abi.begin(counted_name(text, length, trait::kPadded));
}

void end_padded(const char* text, uint64_t length, uint64_t ops) {
    if (length >= Spelling::kTerminated) [[unlikely]]
        return end_copied(text, length, ops);
    perfregion_own_abi.end(Spelling::name(text, length, trait::kPadded), ops);
}

}  // namespace perfregion
