#include "binary/files/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "binary/names/quoted.hpp"

namespace perfregion::binary {

std::span<const char> Section::strings() const {
    if (!*this) return {};
    const auto text = Section{elf, elf_getscn(elf, header.sh_link), {}, {}}.items<char>();
    return !text.empty() && text.back() == '\0' ? text : std::span<const char>();
}

ElfFile::ElfFile(const std::string& path, std::string_view name)
    : descriptor_(std::make_unique<sys::File>(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY)) {
    if (!*descriptor_) {
        throw Unreadable(
            fmt::format("cannot read {}: {}", in_message(name), std::strerror(descriptor_->error())), false);
    }
    map(descriptor_->fd());
    read_headers(name);
}

ElfFile::ElfFile(int descriptor) {
    map(descriptor);
    read_headers("the file");
}

void ElfFile::map(int descriptor) {
    struct stat status {};
    elf_version(EV_CURRENT);
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        elf_.reset(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr));
}

ElfFile::ElfFile(std::vector<char> image) : memory_(std::move(image)) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(memory_.data(), memory_.size()));
    read_headers("an embedded file");
}

void ElfFile::read_headers(std::string_view name) {
    if (gelf_getehdr(handle(), &header_) == nullptr)
        throw Unreadable(in_message(name) + " is not a 64-bit ELF file for this architecture", true);
    size_t size = 0;
    const char* image = elf_rawfile(handle(), &size);
    if (image == nullptr)
        throw Unreadable(fmt::format("cannot read {}: {}", in_message(name), elf_errmsg(-1)), false);
    image_ = {reinterpret_cast<const uint8_t*>(image), size};

    for (GElf_Phdr segment; gelf_getphdr(handle(), static_cast<int>(segments_.size()), &segment) != nullptr;)
        segments_.push_back(segment);

    size_t names = 0;
    elf_getshdrstrndx(handle(), &names);
    for (Elf_Scn* next = elf_nextscn(handle(), nullptr); next != nullptr;
         next = elf_nextscn(handle(), next)) {
        GElf_Shdr header;
        if (gelf_getshdr(next, &header) == nullptr) break;
        const char* text = elf_strptr(handle(), names, header.sh_name);
        sections_.push_back({handle(), next, header, text != nullptr ? text : ""});
    }
}

std::string ElfFile::real_path() const {
    if (!descriptor_) return {};
    std::error_code ignored;
    return std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor_->fd()), ignored);
}

std::span<const uint8_t> ElfFile::bytes(uint64_t address, uint64_t size) const {
    for (const GElf_Phdr& segment : segments_) {
        if (segment.p_type != PT_LOAD || segment.p_offset > image_.size()) continue;
        const uint64_t stored = std::min(segment.p_filesz, image_.size() - segment.p_offset);
        const uint64_t within = address - segment.p_vaddr;
        if (within < stored)
            return image_.subspan(segment.p_offset + within, std::min(size, stored - within));
    }
    return {};
}

Section ElfFile::section_of_type(uint32_t type) const {
    const auto found =
        std::ranges::find(sections_, type, [](const Section& section) { return section.header.sh_type; });
    return found != sections_.end() ? *found : Section();
}

Section ElfFile::section_named(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &Section::name);
    return found != sections_.end() ? *found : Section();
}

std::span<const uint8_t> ElfFile::build_id() const {
    const void* bytes = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(handle(), &bytes);
    return {static_cast<const uint8_t*>(bytes), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

elf::Dynamic ElfFile::dynamic() const {
    if (!is_64_bit()) return {};
    return {segments_, [&](uint64_t address, uint64_t size) { return bytes(address, size); }};
}

std::string_view ElfFile::interpreter() const {
    const auto segment = std::ranges::find(segments_, uint32_t{PT_INTERP}, &GElf_Phdr::p_type);
    if (segment == segments_.end()) return {};
    const std::string_view image(reinterpret_cast<const char*>(image_.data()), image_.size());
    std::string_view path = first_chars(after_chars(image, segment->p_offset), segment->p_filesz);
    return take_field(path, '\0');
}

bool is_go(const ElfFile& file) {
    return file.has_section(".gopclntab") || file.has_section(".go.buildinfo") ||
           file.has_section(".note.go.buildid");
}

}  // namespace perfregion::binary
