#include "preload/objects/loaded.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <cerrno>

#include "common/base/strings.hpp"
#include "common/base/sys.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {

const Elf64_Phdr* LoadedObject::segment_at(uintptr_t address) const {
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type == PT_LOAD && address - bias - segment.p_vaddr < segment.p_memsz) return &segment;
    }
    return nullptr;
}

std::span<const uint8_t> LoadedObject::bytes(uintptr_t address, size_t size) const {
    const Elf64_Phdr* segment = segment_at(address);
    if (segment == nullptr || size > bias + segment->p_vaddr + segment->p_memsz - address) return {};
    return {reinterpret_cast<const uint8_t*>(address), size};
}

elf::Dynamic LoadedObject::dynamic() const {
    return {segments, [this](uint64_t address, uint64_t size) -> std::span<const uint8_t> {
                // The loader adds the bias to some entries, where the section is writable.
                if (segment_at(address) == nullptr) address += bias;
                const Elf64_Phdr* segment = segment_at(address);
                if (segment == nullptr) return {};
                return bytes(address, std::min(size, bias + segment->p_vaddr + segment->p_memsz - address));
            }};
}

std::span<const uint8_t> LoadedObject::build_id() const {
    using namespace std::string_view_literals;
    constexpr std::string_view kOwner = "GNU\0"sv;
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type != PT_NOTE) continue;
        const size_t alignment = segment.p_align == 8 ? 8 : 4;
        std::span<const uint8_t> notes = bytes(bias + segment.p_vaddr, segment.p_filesz);
        while (notes.size() >= sizeof(Elf64_Nhdr)) {
            const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes.data());
            const size_t body = round_up(sizeof note + note.n_namesz, alignment);
            if (body + note.n_descsz > notes.size()) break;
            const std::string_view owner(reinterpret_cast<const char*>(&note + 1), note.n_namesz);
            if (note.n_type == NT_GNU_BUILD_ID && owner == kOwner) return notes.subspan(body, note.n_descsz);
            notes = notes.subspan(std::min(notes.size(), round_up(body + note.n_descsz, alignment)));
        }
    }
    return {};
}

const char* LoadedObject::file() const {
    if (!is_program()) return name;
    const bool started_through_loader = getauxval(AT_BASE) == 0;
    return started_through_loader ? program_invocation_name : "/proc/self/exe";
}

void LoadedObject::find_path(Path& path) const {
    char buffer[4096];
    std::string_view known = file();
    if (known == "/proc/self/exe") {
        const long size = sys::call(SYS_readlinkat, AT_FDCWD, file(), buffer, sizeof buffer);
        if (size > 0) return void(path.append(std::string_view(buffer, size)));
        known = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    }
    const bool is_relative = !known.starts_with('/') && start != getauxval(AT_SYSINFO_EHDR);
    if (is_relative && sys::call(SYS_getcwd, buffer, sizeof buffer) > 0)
        path.append(static_cast<const char*>(buffer), '/');
    path.append(is_relative && known.starts_with("./") ? after_chars(known, 2) : known);
}

}  // namespace perfregion
