#include "preload/objects/editor.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>

#include "common/base/sys.hpp"
#include "events/simulated.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {

// Without PROT_BTI, since a patched entry is no landing pad.
Editor::~Editor() {
    for (const Opened& opened : std::span(opened_, count_)) {
        sys::call(SYS_mprotect, opened.start, opened.size, opened.protection);
        // Valgrind may have translated the code as it was.
        simulator::request(simulator::kDiscardTranslations, opened.start, opened.size);
    }
}

bool Editor::open(uintptr_t address) {
    for (const Opened& opened : std::span(opened_, count_)) {
        if (address - opened.start < opened.size) return true;
    }
    const Elf64_Phdr* segment = object_.segment_at(address);
    if (segment == nullptr) return false;
    const uintptr_t page = getauxval(AT_PAGESZ);
    uintptr_t start = (object_.bias + segment->p_vaddr) / page * page;
    uintptr_t end = round_up(object_.bias + segment->p_vaddr + segment->p_memsz, page);
    if ((segment->p_flags & PF_W) != 0) {
        const auto relro = std::ranges::find(object_.segments, uint32_t{PT_GNU_RELRO}, &Elf64_Phdr::p_type);
        if (relro == object_.segments.end()) return true;
        start = (object_.bias + relro->p_vaddr) / page * page;
        end = (object_.bias + relro->p_vaddr + relro->p_memsz) / page * page;
        if (address < start || address >= end) return true;
    }
    // Code stays executable throughout: another thread may be in it, and the way back may be refused.
    const int protection = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    if (count_ == std::size(opened_)) return false;
    if (sys::call(SYS_mprotect, start, end - start, protection | PROT_WRITE) != 0) return false;
    opened_[count_++] = {start, end - start, protection};
    return true;
}

bool Editor::write(uintptr_t address, std::span<const uint8_t> bytes) {
    if (!open(address) || !open(address + bytes.size() - 1)) return false;
    if (const size_t offset = address % 8; offset + bytes.size() <= 8) {
        auto* place = reinterpret_cast<uint64_t*>(address - offset);
        uint64_t word = *place;
        std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(&word) + offset);
        __atomic_store_n(place, word, __ATOMIC_RELEASE);
    } else {
        std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(address));
    }
    arch::flush_instructions(address, bytes.size());
    return true;
}

}  // namespace perfregion
