#include "preload/patching/pages.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "common/arch/hooks/patch_native.hpp"
#include "events/simulated.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {
namespace {

uintptr_t page_size() { return getauxval(AT_PAGESZ); }
uintptr_t page_of(uintptr_t address) { return address & ~(page_size() - 1); }

// The address is only a hint, so nothing is ever mapped over.
std::span<uint8_t> map_at(uintptr_t address, size_t size) {
    const long memory =
        sys::call(SYS_mmap, address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return sys::failed(memory) ? std::span<uint8_t>() : std::span(reinterpret_cast<uint8_t*>(memory), size);
}

bool protect(symbols::Range pages, int protection) {
    return sys::call(SYS_mprotect, pages.address, pages.size, protection) == 0;
}

}  // namespace

std::span<uint8_t> map_anywhere(size_t size) { return map_at(0, round_up(size, page_size())); }

std::span<uint8_t> map_near(const Loaded& object, size_t size) {
    constexpr uintptr_t kLowest = 65536;
    size = round_up(size, page_size());
    const symbols::Range extent = object.extent();
    const uintptr_t start = page_of(extent.address);
    for (uintptr_t distance = size; distance < native::kReach && distance + kLowest <= start;
         distance += round_up(distance / 4, page_size())) {
        const std::span<uint8_t> memory = map_at(start - distance, size);
        const auto address = reinterpret_cast<uintptr_t>(memory.data());
        if (memory.empty() || address == start - distance) return memory;
        // The kernel's own choice is among the libraries, where it blocks nothing.
        const uintptr_t span = std::max(address + size, extent.end()) - std::min(address, start);
        if (!object.is_program() && span < native::kReach / 2) return memory;
        unmap(memory);
    }
    return {};
}

bool seal(std::span<uint8_t> code) {
    const auto address = reinterpret_cast<uintptr_t>(code.data());
    native::flush_instructions(address, code.size());
    return protect({address, code.size()}, PROT_READ | PROT_EXEC);
}

void unmap(std::span<uint8_t> code) { sys::call(SYS_munmap, code.data(), code.size()); }

// Without PROT_BTI, since a patched entry is no landing pad.
OldEditor::~OldEditor() {
    for (const Opened& opened : std::span(opened_, count_)) {
        protect(opened.pages, opened.protection);
        // Valgrind may have translated the code as it was.
        simulator::request(simulator::kDiscardTranslations, opened.pages.address, opened.pages.size);
    }
}

bool OldEditor::open(uintptr_t address) {
    for (const Opened& opened : std::span(opened_, count_)) {
        if (opened.pages.contains(address)) return true;
    }
    const Elf64_Phdr* segment = object_.segment_at(address);
    if (segment == nullptr) return false;
    uintptr_t start = page_of(object_.bias + segment->p_vaddr);
    uintptr_t end = round_up(object_.bias + segment->p_vaddr + segment->p_memsz, page_size());
    if ((segment->p_flags & PF_W) != 0) {
        const auto relro = std::ranges::find(object_.segments, uint32_t{PT_GNU_RELRO}, &Elf64_Phdr::p_type);
        if (relro == object_.segments.end()) return true;
        start = page_of(object_.bias + relro->p_vaddr);
        end = page_of(object_.bias + relro->p_vaddr + relro->p_memsz);
        if (address < start || address >= end) return true;
    }
    // Code stays executable throughout: another thread may be in it, and the way back may be refused.
    const Opened opened{{start, end - start}, PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0)};
    if (count_ == std::size(opened_) || !protect(opened.pages, opened.protection | PROT_WRITE)) return false;
    opened_[count_++] = opened;
    return true;
}

bool OldEditor::write(uintptr_t address, std::span<const uint8_t> bytes) {
    if (!open(address) || !open(address + bytes.size() - 1)) return false;
    if (const size_t offset = address % 8; offset + bytes.size() <= 8) {
        auto* place = reinterpret_cast<uint64_t*>(address - offset);
        uint64_t word = *place;
        std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(&word) + offset);
        __atomic_store_n(place, word, __ATOMIC_RELEASE);
    } else {
        std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(address));
    }
    native::flush_instructions(address, bytes.size());
    return true;
}

}  // namespace perfregion
