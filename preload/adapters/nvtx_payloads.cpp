// A schema is read once, for the place of its message. One behind an entry of varying length has no fixed
// place, unless the schema gives it, and is left out.
#include "preload/adapters/nvtx_payloads.hpp"

#include <algorithm>
#include <atomic>
#include <new>

#include "preload/support/lasting.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion::nvtx {

struct SchemaEntry {
    enum : uint64_t {
        pointer = 1 << 1,
        relative = 3 << 2,
        fixed_length = 1 << 4,
        terminated = 2 << 4,
        length_in_entry = 3 << 4,
        any_array = 7 << 4,
        message = 1 << 10,
    };
    uint64_t flags;
    uint64_t type;
    const char* texts[2];
    uint64_t detail;  // a length, or the index of the entry that holds it
    uint64_t offset;  // 0 if it follows the entry before
    const void* others[2];

    uint64_t array() const { return flags & any_array; }
};

// A field is valid only if its bit is in the mask.
struct SchemaAttributes {
    enum : uint64_t {
        has_type = 1 << 2,
        has_entries = 3 << 4,
        has_size = 1 << 6,
        has_packing = 1 << 7,
        has_id = 1 << 8,
    };
    uint64_t mask;
    const char* name;
    enum : uint64_t { fixed = 1, varying, first_union } type;
    uint64_t flags;
    const SchemaEntry* entries;
    size_t entry_count;
    size_t size;
    size_t packing;
    uint64_t id;
};

struct EnumAttributes {
    enum : uint64_t { has_size = 1 << 4, has_id = 1 << 5 };
    uint64_t mask;
    const void* others[3];
    size_t size;
    uint64_t id;
};

namespace {

constexpr uint64_t kFirstOwnId = 1UL << 24;
constexpr uint64_t kFirstGivenId = 1UL << 32;
constexpr uint64_t kRegisteredStringType = 80;

// A size is 0 if it varies or is not known.
struct Extent {
    size_t offset = 0;
    size_t size = 0;
};

struct MessagePlace {
    size_t offset;
    size_t unit;
    bool is_pointer;
    size_t most_units = SIZE_MAX;
    Extent length{};  // of the entry that holds it, if one does
};

struct Layout {
    size_t size = 0;
    size_t alignment = 1;
    std::optional<MessagePlace> message{};
};

// Readers take no lock: a schema is complete before it is linked, and never unlinked.
struct Schema {
    const Schema* next;
    Domain domain;
    uint64_t id;
    Layout layout;
};

std::atomic<const Schema*> schema_buckets[64];
std::atomic<uint64_t> given_ids;

std::atomic<const Schema*>& schemas_like(uint64_t id) {
    return schema_buckets[id % std::size(schema_buckets)];
}

const Schema* find_schema(Domain domain, uint64_t id) {
    const Schema* schema = schemas_like(id);
    while (schema != nullptr && !(schema->id == id && schema->domain == domain)) schema = schema->next;
    return schema;
}

// An id that comes again, as from a library that is loaded again, hides its earlier meaning.
uint64_t add_schema(Domain domain, uint64_t own_id, const Layout& layout) {
    void* memory = nullptr;
    run_uncounted([&] { memory = allocate_lasting(sizeof(Schema)); });
    if (memory == nullptr) return 0;
    const uint64_t id =
        own_id >= kFirstOwnId && own_id < kFirstGivenId ? own_id : kFirstGivenId + given_ids++;
    auto* schema = new (memory) Schema{schemas_like(id), domain, id, layout};
    while (!schemas_like(id).compare_exchange_weak(schema->next, schema)) {
    }
    return id;
}

bool is_string_type(uint64_t type) { return type >= 75 && type <= 78; }

// By the numbers of NVTX_PAYLOAD_ENTRY_TYPE_*. For a string, of one unit.
size_t size_of_type(uint64_t type) {
    // clang-format off
    switch (type) {
    case 1: case 2: case 11: case 12: case 25: case 32: case 75: case 76:
        return 1;
    case 3: case 4: case 13: case 14: case 26: case 42: case 50: case 77:
        return 2;
    case 5: case 6: case 15: case 16: case 19: case 24: case 27: case 43: case 52: case 68: case 69: case 71:
    case 73: case 78:
        return 4;
    case 7: case 8: case 9: case 10: case 17: case 18: case 20: case 22: case 23: case 44: case 67: case 70:
    case 72: case 74: case 80:
        return 8;
    case 21: case 33: case 34: case 45:
        return 16;
    default:
        return 0;
    }
    // clang-format on
}

bool holds_pointer(const SchemaEntry& entry) {
    return (entry.flags & SchemaEntry::pointer) != 0 ||
           (is_string_type(entry.type) && entry.array() == 0 && entry.detail == 0);
}

bool has_fixed_length(const SchemaEntry& entry) {
    return entry.array() == SchemaEntry::fixed_length ||
           (is_string_type(entry.type) && entry.array() == 0 && entry.detail != 0);
}

// It has a message only if it is a schema that has one.
Layout layout_of_entry(Domain domain, const SchemaEntry& entry) {
    if ((entry.flags & SchemaEntry::relative) != 0) return {};
    if (holds_pointer(entry)) return {sizeof(void*), alignof(void*)};
    const Schema* nested = entry.type >= kFirstOwnId ? find_schema(domain, entry.type) : nullptr;
    const size_t size = size_of_type(entry.type);
    const Layout one = nested != nullptr ? nested->layout : Layout{size, std::max<size_t>(size, 1)};
    if (has_fixed_length(entry)) return {one.size * entry.detail, one.alignment};
    return entry.array() == 0 ? one : Layout{0, one.alignment};
}

std::optional<MessagePlace> message_of_entry(const SchemaEntry& entry, size_t offset,
                                             std::span<const Extent> earlier) {
    if ((entry.flags & (SchemaEntry::message | SchemaEntry::relative)) != SchemaEntry::message)
        return std::nullopt;
    if (entry.type == kRegisteredStringType && entry.array() == 0 && !holds_pointer(entry))
        return MessagePlace{offset, Message::kRegistered, true};
    if (!is_string_type(entry.type)) return std::nullopt;
    MessagePlace place{offset, size_of_type(entry.type), holds_pointer(entry)};
    if (has_fixed_length(entry)) {
        place.most_units = entry.detail;
    } else if (entry.array() == SchemaEntry::length_in_entry && entry.detail < earlier.size()) {
        place.length = earlier[entry.detail];
        if (place.length.size == 0 || place.length.size > sizeof(uint64_t)) return std::nullopt;
    } else if (entry.array() != 0 && entry.array() != SchemaEntry::terminated) {
        return std::nullopt;
    }
    return place;
}

size_t aligned_to(size_t offset, size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

Layout layout_of_schema(Domain domain, const SchemaAttributes& schema) {
    const bool is_packed = (schema.mask & SchemaAttributes::has_packing) != 0 && schema.packing != 0;
    const bool is_union = schema.type >= SchemaAttributes::first_union;
    Layout whole;
    Extent extents[32];
    size_t end = 0;
    bool end_is_known = true;
    for (size_t i = 0; i < schema.entry_count; ++i) {
        const SchemaEntry& entry = schema.entries[i];
        const Layout part = layout_of_entry(domain, entry);
        const size_t alignment = is_packed ? std::min(part.alignment, schema.packing) : part.alignment;
        whole.alignment = std::max(whole.alignment, alignment);
        if (is_union || (entry.offset == 0 && !end_is_known)) continue;

        const size_t offset = entry.offset != 0 ? entry.offset : aligned_to(end, alignment);
        end = offset + part.size;
        end_is_known = part.size != 0;
        if (i < std::size(extents)) extents[i] = {offset, part.size};
        if (part.message) {
            whole.message = part.message;
            whole.message->offset += offset;
            whole.message->length.offset += offset;
        }
        const std::span earlier(extents, std::min(i, std::size(extents)));
        if (const auto message = message_of_entry(entry, offset, earlier)) whole.message = message;
    }
    const bool has_size = (schema.mask & SchemaAttributes::has_size) != 0 && schema.size != 0;
    if (end_is_known) whole.size = aligned_to(end, whole.alignment);
    if (has_size && schema.type != SchemaAttributes::varying) whole.size = schema.size;
    return whole;
}

// 0 if the payload is too short. Our architectures are little-endian, and an entry may be unaligned.
uint64_t value_in(const Payload& payload, Extent extent) {
    uint64_t value = 0;
    if (extent.offset < payload.size && extent.size <= payload.size - extent.offset)
        __builtin_memcpy(&value, payload.bytes + extent.offset, extent.size);
    return value;
}

std::optional<Message> message_at(const MessagePlace& place, const Payload& payload) {
    if (payload.bytes == nullptr || place.offset >= payload.size) return std::nullopt;
    size_t units = place.most_units;
    if (place.length.size != 0) units = value_in(payload, place.length);
    if (!place.is_pointer) {
        const size_t room = (payload.size - place.offset) / place.unit;
        return Message{payload.bytes + place.offset, place.unit, std::min(units, room)};
    }
    const uint64_t address = value_in(payload, {place.offset, sizeof(void*)});
    if (address == 0) return std::nullopt;
    return Message{reinterpret_cast<const void*>(address), place.unit, units};
}

}  // namespace

uint64_t register_schema(Domain domain, const SchemaAttributes* attributes) {
    constexpr uint64_t kNeeded = SchemaAttributes::has_type | SchemaAttributes::has_entries;
    if (attributes == nullptr || (attributes->mask & kNeeded) != kNeeded || attributes->entries == nullptr)
        return 0;
    const uint64_t id = (attributes->mask & SchemaAttributes::has_id) != 0 ? attributes->id : 0;
    return add_schema(domain, id, layout_of_schema(domain, *attributes));
}

uint64_t register_enum(Domain domain, const EnumAttributes* attributes) {
    if (attributes == nullptr || (attributes->mask & EnumAttributes::has_size) == 0 || attributes->size == 0)
        return 0;
    const uint64_t id = (attributes->mask & EnumAttributes::has_id) != 0 ? attributes->id : 0;
    return add_schema(domain, id, {attributes->size, attributes->size});
}

std::optional<Message> message_in(Domain domain, std::span<const Payload> payloads) {
    for (size_t i = payloads.data() != nullptr ? payloads.size() : 0; i-- != 0;) {
        const Schema* schema = find_schema(domain, payloads[i].schema);
        if (schema == nullptr || !schema->layout.message) continue;
        if (const auto message = message_at(*schema->layout.message, payloads[i])) return message;
    }
    return std::nullopt;
}

}  // namespace perfregion::nvtx
