// NVTX's extended payloads: bytes whose layout a registered schema gives. We want only a range's message.
#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace perfregion::nvtx {

using Domain = const char*;  // null for the default one

struct Payload {
    uint64_t schema;
    size_t size;
    const char* bytes;
};

struct SchemaAttributes;
struct EnumAttributes;

// Each returns the id, or 0.
uint64_t register_schema(Domain domain, const SchemaAttributes* attributes);
uint64_t register_enum(Domain domain, const EnumAttributes* attributes);

struct Message {
    static constexpr size_t kRegistered = 0;

    const void* start;             // or the handle of a registered string
    size_t unit;                   // the bytes of one unit of UTF-8, UTF-16 or UTF-32; or kRegistered
    size_t most_units = SIZE_MAX;  // a NUL may end it sooner
};

// The last, which is the one that counts.
std::optional<Message> message_in(Domain domain, std::span<const Payload> payloads);

}  // namespace perfregion::nvtx
