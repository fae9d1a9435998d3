#include "common/symbols/elf_file.hpp"

#include <algorithm>
#include <cstring>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/base/system_names.hpp"

namespace perfregion::symbols {
namespace {

#ifdef __x86_64__
constexpr int kMachine = EM_X86_64;
#else
constexpr int kMachine = EM_AARCH64;
#endif
constexpr std::string_view kDebugRoot = "/usr/lib/debug";

uint32_t crc32_of(std::span<const uint8_t> bytes) {
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; ++byte) {
        uint32_t value = byte;
        for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ ((value & 1) != 0 ? 0xedb88320 : 0);
        table[byte] = value;
    }
    uint32_t crc = ~0U;
    for (const uint8_t byte : bytes) crc = table[(crc ^ byte) & 0xff] ^ (crc >> 8);
    return ~crc;
}

// The symbols of another build would have us patch the middle of an instruction.
Elf* open_if_same_build(const Path& path, std::span<const uint8_t> build_id, uint32_t crc) {
    Problem ignored;
    Elf* elf = open_elf(path.c_str(), ignored);
    if (elf == nullptr) return nullptr;
    const bool is_same =
        build_id.empty() ? crc32_of(image_of(elf)) == crc : std::ranges::equal(build_id, build_id_of(elf));
    if (is_same && section_of_type(elf, SHT_SYMTAB)) return elf;
    libelf()->elf_end(elf);
    return nullptr;
}

Elf* open_by_build_id(std::span<const uint8_t> id) {
    if (id.empty()) return nullptr;
    Path path(kDebugRoot, "/.build-id/");
    for (size_t i = 0; i < id.size(); ++i) {
        path.append(i == 1 ? "/" : "", Hex{id[i] / 16U}, Hex{id[i] % 16U});
    }
    return open_if_same_build(path.append(".debug"), id, 0);
}

Elf* open_by_link(std::span<const char> link, const char* path, std::span<const uint8_t> id) {
    uint32_t crc = 0;
    if (link.size() <= sizeof crc) return nullptr;
    std::memcpy(&crc, link.data() + link.size() - sizeof crc, sizeof crc);
    std::string_view rest(link.data(), link.size() - sizeof crc);
    const std::string_view name = take_field(rest, '\0');

    char real[4096] = {};
    const sys::File file(path, O_PATH);
    const long size =
        sys::call(SYS_readlinkat, AT_FDCWD, Text<40>("/proc/self/fd/", file.fd()).c_str(), real, sizeof real);
    std::string_view folder = size > 0 ? std::string_view(real, size) : path;
    folder = first_chars(folder, folder.rfind('/') + 1);

    constexpr std::string_view kPlaces[][2] = {{"", ""}, {"", ".debug/"}, {kDebugRoot, ""}};
    for (const auto& [root, subfolder] : kPlaces) {
        if (Elf* elf = open_if_same_build(Path(root, folder, subfolder, name), id, crc)) return elf;
    }
    return nullptr;
}

}  // namespace

Elf* open_elf(const char* path, Problem& problem) {
    const Libelf* lib = libelf();
    if (lib == nullptr) {
        problem.append("finding functions needs libelf.so.1: install elfutils (libelf1 on Debian)");
        return nullptr;
    }
    const sys::File file(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (!file) {
        problem.append("cannot read ", in_quotes(path), ": ", error_text(file.error()));
        return nullptr;
    }
    Elf* elf =
        S_ISREG(status_of(file).st_mode) ? lib->elf_begin(file.fd(), ELF_C_READ_MMAP, nullptr) : nullptr;
    const Elf64_Ehdr* header = lib->elf64_getehdr(elf);
    if (header == nullptr || header->e_machine != kMachine || lib->elf_cntl(elf, ELF_C_FDREAD) != 0) {
        problem.append(in_quotes(path), " is not a 64-bit ELF file for this architecture");
        lib->elf_end(elf);
        return nullptr;
    }
    return elf;
}

std::span<const uint8_t> image_of(Elf* elf) {
    size_t size = 0;
    const char* bytes = libelf()->elf_rawfile(elf, &size);
    return {reinterpret_cast<const uint8_t*>(bytes), size};
}

std::span<const char> Section::strings() const {
    if (!*this) return {};
    Elf_Scn* table = libelf()->elf_getscn(elf, header->sh_link);
    const auto text = Section{elf, table, libelf()->elf64_getshdr(table)}.items<char>();
    return !text.empty() && text.back() == '\0' ? text : std::span<const char>();
}

Section Section::next() const {
    if (elf == nullptr) return {};
    Elf_Scn* following = libelf()->elf_nextscn(elf, handle);
    return {elf, following, libelf()->elf64_getshdr(following)};
}

Section section_of_type(Elf* elf, uint32_t type) {
    Section section = first_section(elf);
    while (section && section.header->sh_type != type) section = section.next();
    return section;
}

Section section_named(Elf* elf, std::string_view name) {
    size_t names = 0;
    if (elf == nullptr || libelf()->elf_getshdrstrndx(elf, &names) != 0) return {};
    for (Section section = first_section(elf); section; section = section.next()) {
        const char* text = libelf()->elf_strptr(elf, names, section.header->sh_name);
        if (text != nullptr && name == text) return section;
    }
    return {};
}

std::span<const uint8_t> build_id_of(Elf* elf) {
    constexpr size_t kStart = sizeof(Elf64_Nhdr) + sizeof "GNU";
    const auto note = section_named(elf, ".note.gnu.build-id").items<uint8_t>();
    if (note.size() < kStart) return {};
    Elf64_Nhdr header;
    std::memcpy(&header, note.data(), sizeof header);
    return note.subspan(kStart, std::min<size_t>(header.n_descsz, note.size() - kStart));
}

Elf* open_debug_file(Elf* elf, const char* path) {
    const auto id = build_id_of(elf);
    if (Elf* found = open_by_build_id(id)) return found;
    return open_by_link(section_named(elf, ".gnu_debuglink").items<char>(), path, id);
}

}  // namespace perfregion::symbols
