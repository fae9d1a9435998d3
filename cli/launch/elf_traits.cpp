#include "cli/launch/elf_traits.hpp"

#include <gelf.h>

#include <memory>
#include <string_view>
#include <vector>

#include "common/base/strings.hpp"

extern "C" const Elf64_Ehdr __ehdr_start;  // the linker's name for our own header

namespace perfregion {
namespace {

// How a program loads is read from its segments, since it needs no section headers.
class Segments {
public:
    explicit Segments(Elf* elf) : elf_(elf) {
        GElf_Phdr header;
        while (gelf_getphdr(elf, static_cast<int>(headers_.size()), &header) != nullptr)
            headers_.push_back(header);
    }

    Elf_Data* contents(uint32_t segment_type, Elf_Type data_type) const {
        for (const GElf_Phdr& header : headers_) {
            if (header.p_type == segment_type) return chunk(header.p_offset, header.p_filesz, data_type);
        }
        return nullptr;
    }

    std::string_view bytes_at(uint64_t address, uint64_t size) const {
        for (const GElf_Phdr& header : headers_) {
            if (header.p_type != PT_LOAD || address - header.p_vaddr >= header.p_filesz) continue;
            return bytes_of(chunk(header.p_offset + address - header.p_vaddr, size, ELF_T_BYTE));
        }
        return {};
    }

    static std::string_view bytes_of(const Elf_Data* data) {
        if (data == nullptr) return {};
        return {static_cast<const char*>(data->d_buf), data->d_size};
    }

    static std::string_view text_of(const Elf_Data* data) {
        const std::string_view bytes = bytes_of(data);
        return bytes.substr(0, bytes.find('\0'));
    }

private:
    Elf_Data* chunk(uint64_t offset, uint64_t size, Elf_Type type) const {
        return elf_getdata_rawchunk(elf_, static_cast<int64_t>(offset), size, type);
    }

    Elf* elf_;
    std::vector<GElf_Phdr> headers_;
};

std::vector<uint64_t> values_of(Elf_Data* dynamic, int64_t tag) {
    std::vector<uint64_t> values;
    GElf_Dyn entry;
    for (int at = 0; gelf_getdyn(dynamic, at, &entry) != nullptr && entry.d_tag != DT_NULL; ++at) {
        if (entry.d_tag == tag) values.push_back(entry.d_un.d_val);
    }
    return values;
}

bool has_section(Elf* elf, std::string_view wanted) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0) return false;
    for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
         section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        const char* name =
            gelf_getshdr(section, &header) != nullptr ? elf_strptr(elf, names, header.sh_name) : nullptr;
        if (name != nullptr && name == wanted) return true;
    }
    return false;
}

}  // namespace

std::optional<ElfTraits> read_elf_traits(int descriptor) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(descriptor, ELF_C_READ, nullptr), elf_end);
    GElf_Ehdr header;
    if (gelf_getehdr(elf.get(), &header) == nullptr) return std::nullopt;
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN) return std::nullopt;

    const Segments segments(elf.get());
    Elf_Data* dynamic = segments.contents(PT_DYNAMIC, ELF_T_DYN);
    ElfTraits traits;
    traits.is_32_bit = header.e_ident[EI_CLASS] == ELFCLASS32;
    traits.is_native = header.e_machine == __ehdr_start.e_machine;
    traits.loader = Segments::text_of(segments.contents(PT_INTERP, ELF_T_BYTE));
    // The loader itself, run as a program, names no loader either; but it has a soname.
    traits.is_static = traits.loader.empty() && values_of(dynamic, DT_SONAME).empty();
    const std::vector<uint64_t> table = values_of(dynamic, DT_STRTAB);
    const std::vector<uint64_t> size = values_of(dynamic, DT_STRSZ);
    const std::string_view strings =
        table.empty() || size.empty() ? "" : segments.bytes_at(table[0], size[0]);
    for (const uint64_t name : values_of(dynamic, DT_NEEDED)) {
        traits.needs_shared_asan |= after_chars(strings, name).starts_with("libasan.so");
        traits.needs_glibc |= after_chars(strings, name).starts_with("libc.so.6");
    }
    traits.imports_markers = strings.find("perfregion_abi_v") != std::string_view::npos;
    traits.is_go = has_section(elf.get(), ".go.buildinfo") || has_section(elf.get(), ".note.go.buildid");
    return traits;
}

}  // namespace perfregion
