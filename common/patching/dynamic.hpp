// An object's dynamic section, in its file or in memory.
#pragma once
#include <elf.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace perfregion::patching {

class Dynamic {
public:
    Dynamic() = default;
    // bytes_at(address, size) gives the object's bytes, or fewer where it has none.
    template <class BytesAt>
    Dynamic(std::span<const Elf64_Phdr> segments, BytesAt bytes_at) {
        const auto read = [&]<class T>(std::span<const T>& table, uint64_t address, uint64_t size) {
            if (address == 0) return;
            const auto bytes = bytes_at(address, size);
            table = {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
        };
        for (const Elf64_Phdr& segment : segments) {
            if (segment.p_type == PT_DYNAMIC) read(entries_, segment.p_vaddr, segment.p_filesz);
        }
        read(strings_, value(DT_STRTAB), value(DT_STRSZ));
        read(symbols_, value(DT_SYMTAB), UINT32_MAX);
        read(relocations_[0], value(DT_RELA), value(DT_RELASZ));
        read(relocations_[1], value(DT_JMPREL), value(DT_PLTRELSZ));
        read(hash_, value(DT_HASH), 8);
        read(gnu_hash_, value(DT_GNU_HASH), UINT32_MAX);
    }

    // 0 if there is no such entry.
    uint64_t value(int64_t tag) const {
        const auto entry = std::ranges::find(entries_, tag, &Elf64_Dyn::d_tag);
        return entry != entries_.end() ? entry->d_un.d_val : 0;
    }
    std::string_view soname() const { return string(value(DT_SONAME)); }
    bool needs(std::string_view library) const {
        return std::ranges::any_of(entries_, [&](const Elf64_Dyn& entry) {
            return entry.d_tag == DT_NEEDED && string(entry.d_un.d_val) == library;
        });
    }

    std::string_view name_of(const Elf64_Sym& symbol) const { return string(symbol.st_name); }
    std::string_view name_of(const Elf64_Rela& relocation) const {
        const uint64_t index = ELF64_R_SYM(relocation.r_info);
        return index < symbols_.size() ? name_of(symbols_[index]) : std::string_view();
    }
    std::span<const Elf64_Sym> symbols() const {
        return symbols_.first(std::min(symbol_count(), symbols_.size()));
    }

    template <class Visit>
    void for_each_relocation(Visit visit) const {
        for (const auto& table : relocations_) std::ranges::for_each(table, visit);
    }

private:
    std::string_view string(uint64_t offset) const {
        if (offset >= strings_.size()) return {};
        return {&strings_[offset], std::find(&strings_[offset], strings_.data() + strings_.size(), '\0')};
    }

    // Only the hash tables tell. In GNU's, the last symbol ends the chain of the highest bucket.
    size_t symbol_count() const {
        if (hash_.size() == 2) return hash_[1];
        if (gnu_hash_.size() < 4) return 0;
        const size_t buckets = 4 + 2 * size_t{gnu_hash_[2]};
        const size_t chains = buckets + gnu_hash_[0];
        if (chains > gnu_hash_.size() || chains == buckets) return 0;
        const uint32_t first = gnu_hash_[1];
        size_t last = std::ranges::max(gnu_hash_.subspan(buckets, gnu_hash_[0]));
        if (last < first) return first;
        while (chains + last - first < gnu_hash_.size() && (gnu_hash_[chains + last - first] & 1) == 0)
            ++last;
        return last + 1;
    }

    std::span<const Elf64_Dyn> entries_;
    std::span<const char> strings_;
    std::span<const Elf64_Sym> symbols_;  // and whatever follows them
    std::span<const Elf64_Rela> relocations_[2];
    std::span<const uint32_t> hash_;
    std::span<const uint32_t> gnu_hash_;
};

}  // namespace perfregion::patching
