// An object's dynamic section, in its file or in memory.
#pragma once
#include <elf.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace perfregion::elf {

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
        read(hash_, value(DT_HASH), UINT32_MAX);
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
    template <class Visit>
    void for_each_needed(Visit visit) const {
        for (const Elf64_Dyn& entry : entries_) {
            if (entry.d_tag == DT_NEEDED) visit(string(entry.d_un.d_val));
        }
    }

    std::string_view name_of(const Elf64_Sym& symbol) const { return string(symbol.st_name); }
    std::string_view name_of(const Elf64_Rela& relocation) const {
        const uint64_t index = ELF64_R_SYM(relocation.r_info);
        return index < symbols_.size() ? name_of(symbols_[index]) : std::string_view();
    }
    std::span<const Elf64_Sym> symbols() const {
        return symbols_.first(std::min(symbol_count(), symbols_.size()));
    }

    // The function of this name that the object defines, or null.
    const Elf64_Sym* find(std::string_view name) const {
        return gnu_hash_.size() >= 4 ? find_by_gnu_hash(name)
               : hash_.size() >= 2   ? find_by_hash(name)
                                     : nullptr;
    }

    // Whether it has an undefined symbol whose name begins so. GNU's hash table has those before all that it
    // lists.
    bool imports(std::string_view prefix) const {
        const size_t count = gnu_hash_.size() >= 4 ? gnu_hash_[1] : symbol_count();
        return std::ranges::any_of(
            symbols_.first(std::min(count, symbols_.size())), [&](const Elf64_Sym& symbol) {
                return symbol.st_shndx == SHN_UNDEF && name_of(symbol).starts_with(prefix);
            });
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

    bool defines(size_t index, std::string_view name) const {
        if (index >= symbols_.size()) return false;
        const Elf64_Sym& symbol = symbols_[index];
        return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
               name_of(symbol) == name;
    }

    const Elf64_Sym* find_by_gnu_hash(std::string_view name) const {
        uint32_t hash = 5381;
        for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
        const size_t buckets = 4 + 2 * size_t{gnu_hash_[2]};
        const size_t chains = buckets + gnu_hash_[0];
        if (chains > gnu_hash_.size() || chains == buckets) return nullptr;
        const size_t first = gnu_hash_[1];
        for (size_t index = gnu_hash_[buckets + hash % gnu_hash_[0]];
             index != 0 && index >= first && chains + index - first < gnu_hash_.size(); ++index) {
            const uint32_t link = gnu_hash_[chains + index - first];
            if (link >> 1 == hash >> 1 && defines(index, name)) return &symbols_[index];
            if ((link & 1) != 0) break;
        }
        return nullptr;
    }

    const Elf64_Sym* find_by_hash(std::string_view name) const {
        uint32_t hash = 0;
        for (const char c : name) {
            hash = hash * 16 + static_cast<unsigned char>(c);
            hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
        }
        const size_t chains = 2 + size_t{hash_[0]};
        if (hash_[0] == 0 || chains + hash_[1] > hash_.size()) return nullptr;
        size_t index = hash_[2 + hash % hash_[0]];
        for (size_t steps = 0; index != 0 && index < hash_[1] && steps < hash_[1]; ++steps) {
            if (defines(index, name)) return &symbols_[index];
            index = hash_[chains + index];
        }
        return nullptr;
    }

    // Only the hash tables tell. In GNU's, the last symbol ends the chain of the highest bucket.
    size_t symbol_count() const {
        if (hash_.size() >= 2) return hash_[1];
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

}  // namespace perfregion::elf
