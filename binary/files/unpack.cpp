#include "binary/files/unpack.hpp"

#include <lzma.h>
#include <zstd.h>

#include <cstring>

namespace perfregion::binary {
namespace {

constexpr uint32_t kZstd = 2;  // ELFCOMPRESS_ZSTD
// A damaged file may claim any size.
constexpr size_t kMostUnpacked = size_t{1} << 34;

std::vector<char> unpack_xz(std::span<const uint8_t> packed) {
    lzma_stream stream = LZMA_STREAM_INIT;
    if (lzma_stream_decoder(&stream, UINT64_MAX, 0) != LZMA_OK) return {};
    const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> owner(&stream, lzma_end);
    stream.next_in = packed.data();
    stream.avail_in = packed.size();
    std::vector<char> bytes;
    lzma_ret status = LZMA_OK;
    while (status == LZMA_OK && bytes.size() < kMostUnpacked) {
        bytes.resize(stream.total_out + 4 * packed.size());
        stream.next_out = reinterpret_cast<uint8_t*>(bytes.data()) + stream.total_out;
        stream.avail_out = bytes.size() - stream.total_out;
        status = lzma_code(&stream, LZMA_FINISH);
    }
    bytes.resize(status == LZMA_STREAM_END ? stream.total_out : 0);
    return bytes;
}

// The section's bytes in the file, if zstd has packed them.
std::span<const uint8_t> zstd_bytes(const ElfFile& file, const Section& section, Elf64_Chdr& packing) {
    const GElf_Shdr& header = section.header;
    const auto image = file.image();
    if ((header.sh_flags & SHF_COMPRESSED) == 0 || header.sh_size <= sizeof packing ||
        header.sh_offset > image.size() || header.sh_size > image.size() - header.sh_offset)
        return {};
    std::memcpy(&packing, &image[header.sh_offset], sizeof packing);
    if (packing.ch_type != kZstd || packing.ch_size > kMostUnpacked) return {};
    return image.subspan(header.sh_offset + sizeof packing, header.sh_size - sizeof packing);
}

}  // namespace

std::optional<ElfFile> embedded_symbols(const ElfFile& file) try {
    const auto packed = file.section_named(".gnu_debugdata").items<uint8_t>();
    if (packed.empty()) return std::nullopt;
    ElfFile embedded(unpack_xz(packed));
    if (!embedded.is_64_bit()) return std::nullopt;
    return embedded;
} catch (const Unreadable&) {
    return std::nullopt;
}

std::optional<ElfFile> with_zstd_unpacked(const ElfFile& file) {
    std::vector<char> image;
    for (const Section& section : file.sections()) {
        Elf64_Chdr packing{};
        const auto packed = zstd_bytes(file, section, packing);
        if (packed.empty()) continue;
        if (image.empty() && elf_compress(section.handle, 0, 0) >= 0) return std::nullopt;
        if (image.empty()) image.assign(file.image().begin(), file.image().end());

        GElf_Shdr header = section.header;
        header.sh_flags &= ~uint64_t{SHF_COMPRESSED};
        header.sh_offset = image.size();
        header.sh_size = packing.ch_size;
        header.sh_addralign = 1;
        const uint64_t header_at = file.header().e_shoff + elf_ndxscn(section.handle) * sizeof header;
        if (header_at + sizeof header > file.image().size()) return std::nullopt;
        std::memcpy(&image[header_at], &header, sizeof header);
        image.resize(header.sh_offset + header.sh_size);
        if (ZSTD_decompress(image.data() + header.sh_offset, header.sh_size, packed.data(), packed.size()) !=
            header.sh_size)
            return std::nullopt;
    }
    if (image.empty()) return std::nullopt;
    return ElfFile(std::move(image));
}

}  // namespace perfregion::binary
