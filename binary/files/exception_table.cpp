// The part of Object that reads a function's landing pads. libdw gives neither their table nor its address.
#include <dwarf.h>

#include "binary/files/object.hpp"

namespace perfregion::binary {
namespace {

struct Malformed {};

// Its methods throw Malformed.
class Cursor {
public:
    Cursor(const Object& object, uint64_t address) : object_(object), address_(address) {}

    uint64_t address() const { return address_; }

    template <class T>
    T fixed() {
        const auto bytes = object_.bytes(address_, sizeof(T));
        if (bytes.size() != sizeof(T)) throw Malformed();
        T value;
        __builtin_memcpy(&value, bytes.data(), sizeof value);
        address_ += sizeof value;
        return value;
    }

    uint64_t leb128() {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const auto byte = fixed<uint8_t>();
            value |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
        throw Malformed();
    }

    uint64_t pointer(uint8_t encoding) {
        const uint64_t field = address_;
        const uint64_t value = number(encoding & 0x0f);
        const int relation = encoding & 0x70;
        if (relation != DW_EH_PE_absptr && relation != DW_EH_PE_pcrel) throw Malformed();
        return value != 0 && relation == DW_EH_PE_pcrel ? field + value : value;
    }

private:
    uint64_t number(int format) {
        switch (format) {
        case DW_EH_PE_absptr:
        case DW_EH_PE_udata8:
        case DW_EH_PE_sdata8: return fixed<uint64_t>();
        case DW_EH_PE_udata4: return fixed<uint32_t>();
        case DW_EH_PE_sdata4: return static_cast<uint64_t>(fixed<int32_t>());
        case DW_EH_PE_uleb128: return leb128();
        default: throw Malformed();
        }
    }

    const Object& object_;
    uint64_t address_;
};

struct Encodings {
    uint8_t of_code = DW_EH_PE_absptr;
    uint8_t of_table = DW_EH_PE_omit;
};

Encodings read_common_entry(Cursor cursor) {
    cursor.fixed<uint64_t>();  // its length and its id
    cursor.fixed<uint8_t>();   // the version
    std::string augmentation;
    while (const char letter = cursor.fixed<char>()) augmentation += letter;
    if (!augmentation.starts_with('z')) return {};
    // Two alignments, the return address's register, and the length of the rest.
    for (int i = 0; i < 4; ++i) cursor.leb128();
    Encodings encodings;
    for (const char letter : augmentation) {
        if (letter == 'R') encodings.of_code = cursor.fixed<uint8_t>();
        if (letter == 'L') encodings.of_table = cursor.fixed<uint8_t>();
        if (letter == 'P') cursor.pointer(cursor.fixed<uint8_t>());
    }
    return encodings;
}

// 0 if it has none.
uint64_t table_of(const Object& object, uint64_t description) {
    Cursor cursor(object, description + sizeof(uint32_t));
    const uint64_t field = cursor.address();
    const Encodings encodings = read_common_entry({object, field - cursor.fixed<uint32_t>()});
    if (encodings.of_table == DW_EH_PE_omit) return 0;
    cursor.pointer(encodings.of_code);
    cursor.pointer(encodings.of_code);
    cursor.leb128();
    return cursor.pointer(encodings.of_table);
}

std::vector<LandingPad> read_call_sites(Cursor cursor, uint64_t start) {
    const auto base_encoding = cursor.fixed<uint8_t>();
    const uint64_t base = base_encoding == DW_EH_PE_omit ? start : cursor.pointer(base_encoding);
    if (cursor.fixed<uint8_t>() != DW_EH_PE_omit) cursor.leb128();  // where the types are
    const auto encoding = cursor.fixed<uint8_t>();
    const uint64_t size = cursor.leb128();
    std::vector<LandingPad> pads;
    for (const uint64_t end = cursor.address() + size; cursor.address() < end;) {
        const uint64_t offset = cursor.pointer(encoding);
        const uint64_t length = cursor.pointer(encoding);
        const uint64_t pad = cursor.pointer(encoding);
        const uint64_t action = cursor.leb128();
        if (pad != 0) pads.push_back({{start + offset, length}, base + pad, action == 0});
    }
    return pads;
}

}  // namespace

std::optional<std::vector<LandingPad>> Object::landing_pads(uint64_t address) const try {
    const std::optional<UnwindEntry> entry =
        unwind_range_at(address) ? unwind_entry_at(address) : std::nullopt;
    const uint64_t table = entry ? table_of(*this, entry->description) : 0;
    return table != 0 ? read_call_sites({*this, table}, entry->start) : std::vector<LandingPad>();
} catch (const Malformed&) {
    return std::nullopt;
}

}  // namespace perfregion::binary
