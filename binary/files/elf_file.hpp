// An ELF file's headers, segments and sections.
#pragma once
#include <gelf.h>

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/sys.hpp"
#include "common/elf/dynamic.hpp"

namespace perfregion::binary {

struct Unreadable : std::runtime_error {
    Unreadable(const std::string& message, bool is_lasting)
        : runtime_error(message), is_lasting(is_lasting) {}
    bool is_lasting;  // the fault is in the file's contents, so that another try would fail too
};

struct Section {
    Elf* elf = nullptr;
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
    std::string_view name;

    explicit operator bool() const { return handle != nullptr; }
    // Empty if the section is missing or damaged.
    template <class T>
    std::span<const T> items() const {
        const Elf_Data* data = *this ? elf_getdata(handle, nullptr) : nullptr;
        if (data == nullptr || data->d_buf == nullptr) return {};
        return {static_cast<const T*>(data->d_buf), data->d_size / sizeof(T)};
    }
    // The string table that it refers to: empty, or ending in NUL.
    std::span<const char> strings() const;
};

// Of any class and machine. Headers are given in their 64-bit form.
class ElfFile {
public:
    // They throw Unreadable. `name` is what a message calls the file.
    ElfFile(const std::string& path, std::string_view name);
    explicit ElfFile(int descriptor);  // which stays open meanwhile
    explicit ElfFile(std::vector<char> image);

    Elf* handle() const { return elf_.get(); }
    const GElf_Ehdr& header() const { return header_; }
    bool is_64_bit() const { return header_.e_ident[EI_CLASS] == ELFCLASS64; }
    std::span<const uint8_t> image() const { return image_; }
    // With no symbolic link in it. Empty if that is not known.
    std::string real_path() const;

    std::span<const GElf_Phdr> segments() const { return segments_; }
    // What is loaded at an address, code or data; fewer bytes if the segment ends sooner.
    std::span<const uint8_t> bytes(uint64_t address, uint64_t size) const;

    std::span<const Section> sections() const { return sections_; }
    Section section_of_type(uint32_t type) const;
    Section section_named(std::string_view name) const;
    bool has_section(std::string_view name) const { return static_cast<bool>(section_named(name)); }

    std::span<const uint8_t> build_id() const;
    // Empty for a 32-bit file.
    elf::Dynamic dynamic() const;
    // The loader that it asks for. Empty for most libraries and for a static program.
    std::string_view interpreter() const;

private:
    void map(int descriptor);
    void read_headers(std::string_view name);

    std::unique_ptr<sys::File> descriptor_;  // libdw finds the files beside this one through it
    std::vector<char> memory_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
    GElf_Ehdr header_{};
    std::span<const uint8_t> image_;
    std::vector<GElf_Phdr> segments_;
    std::vector<Section> sections_;
};

bool is_go(const ElfFile& file);

}  // namespace perfregion::binary
