// The part of Object that reads the unwind table.
#include <dwarf.h>

#include <cstdlib>
#include <cstring>

#include "binary/files/object.hpp"

namespace perfregion::binary {
namespace {

template <class T>
std::optional<T> read(const Object& object, uint64_t address) {
    const auto bytes = object.bytes(address, sizeof(T));
    if (bytes.size() != sizeof(T)) return std::nullopt;
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

// .eh_frame_hdr as every linker writes it: this header, then the entries in order of address.
struct IndexHeader {
    uint8_t version;
    uint8_t frames_encoding;
    uint8_t count_encoding;
    uint8_t entry_encoding;
    int32_t frames;
    uint32_t count;
};
struct IndexEntry {
    int32_t function;
    int32_t description;
};

// An FDE has a start and then a size, in one encoding. The right one gives the start that we know.
template <class Field>
std::optional<Range> range_if_encoded_as(const Object& object, uint64_t description, uint64_t start) {
    const uint64_t field = description + 2 * sizeof(uint32_t);
    const auto stored = read<Field>(object, field);
    const auto size = read<Field>(object, field + sizeof(Field));
    if (!stored || !size || *size <= 0) return std::nullopt;
    if (field + *stored != start && static_cast<uint64_t>(*stored) != start) return std::nullopt;
    return Range{start, static_cast<uint64_t>(*size)};
}

}  // namespace

std::optional<Object::UnwindEntry> Object::unwind_entry_at(uint64_t address) const {
    const uint64_t base = unwind_index_.address;
    const auto header = unwind_index_.size == 0 ? std::nullopt : read<IndexHeader>(*this, base);
    if (!header || header->version != 1 || header->count_encoding != DW_EH_PE_udata4 ||
        header->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        return std::nullopt;
    }
    std::optional<IndexEntry> found;
    for (uint64_t low = 0, high = header->count; low < high;) {
        const uint64_t middle = (low + high) / 2;
        const auto entry = read<IndexEntry>(*this, base + sizeof(IndexHeader) + middle * sizeof(IndexEntry));
        if (entry && base + entry->function <= address) {
            found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (!found) return std::nullopt;
    return UnwindEntry{base + found->function, base + found->description};
}

// libdw gives the range of one rule, and not that of the function.
std::optional<Range> Object::unwind_range_at(uint64_t address) const {
    const std::optional<UnwindEntry> entry = unwind_entry_at(address);
    if (!entry) return std::nullopt;
    auto range = range_if_encoded_as<int32_t>(*this, entry->description, entry->start);
    if (!range) range = range_if_encoded_as<int64_t>(*this, entry->description, entry->start);
    return range && range->contains(address) ? range : std::nullopt;
}

std::optional<CfaRule> Object::cfa_at(uint64_t address) const {
    if (!cfi_) cfi_.reset(dwarf_getcfi_elf(file_.handle()));
    Dwarf_Frame* frame = nullptr;
    if (!cfi_ || dwarf_cfi_addrframe(cfi_.get(), address, &frame) != 0) return std::nullopt;

    std::optional<CfaRule> rule;
    Dwarf_Op* steps = nullptr;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0) count = 0;
    if (count == 1 && steps->atom == DW_OP_bregx) {
        rule = {static_cast<uint32_t>(steps->number), static_cast<int64_t>(steps->number2)};
    } else if (count == 2 && steps->atom >= DW_OP_breg0 && steps->atom <= DW_OP_breg31 &&
               steps[1].atom == DW_OP_deref) {
        rule = {static_cast<uint32_t>(steps->atom - DW_OP_breg0), static_cast<int64_t>(steps->number), true};
    }
    std::free(frame);
    return rule;
}

}  // namespace perfregion::binary
