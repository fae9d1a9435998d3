#include "preload/adapters/dynamic_symbols.hpp"

namespace perfregion {

DynamicSymbols::DynamicSymbols(const link_map& object) {
    for (const Elf64_Dyn* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
        const auto take = [&]<class T>(const T*& table) {
            // The loader has added the bias only if the section is writable.
            const uintptr_t address = entry->d_un.d_ptr;
            table = reinterpret_cast<const T*>(address < object.l_addr ? address + object.l_addr : address);
        };
        switch (entry->d_tag) {
        case DT_SYMTAB: take(symbols_); break;
        case DT_STRTAB: take(strings_); break;
        case DT_GNU_HASH: take(gnu_hash_); break;
        case DT_HASH: take(sysv_hash_); break;
        default: break;
        }
    }
}

bool DynamicSymbols::defines(uint32_t index, std::string_view name) const {
    const Elf64_Sym& symbol = symbols_[index];
    return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
           name == strings_ + symbol.st_name;
}

const Elf64_Sym* DynamicSymbols::find_by_gnu_hash(std::string_view name) const {
    uint32_t hash = 5381;
    for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
    const uint32_t bucket_count = gnu_hash_[0];
    const uint32_t first_hashed = gnu_hash_[1];
    const uint32_t* buckets = gnu_hash_ + 4 + 2 * size_t{gnu_hash_[2]};
    uint32_t index = bucket_count != 0 ? buckets[hash % bucket_count] : 0;
    for (bool last = index == 0; !last; ++index) {
        const uint32_t link = buckets[bucket_count + index - first_hashed];
        if (link >> 1 == hash >> 1 && defines(index, name)) return &symbols_[index];
        last = (link & 1) != 0;
    }
    return nullptr;
}

const Elf64_Sym* DynamicSymbols::find_by_sysv_hash(std::string_view name) const {
    uint32_t hash = 0;
    for (const char c : name) {
        hash = hash * 16 + static_cast<unsigned char>(c);
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    const uint32_t bucket_count = sysv_hash_[0];
    const uint32_t* buckets = sysv_hash_ + 2;
    uint32_t index = bucket_count != 0 ? buckets[hash % bucket_count] : 0;
    while (index != 0 && !defines(index, name)) index = buckets[bucket_count + index];
    return index != 0 ? &symbols_[index] : nullptr;
}

const Elf64_Sym* DynamicSymbols::find(std::string_view name) const {
    if (symbols_ == nullptr || strings_ == nullptr) return nullptr;
    if (gnu_hash_ != nullptr) return find_by_gnu_hash(name);
    return sysv_hash_ != nullptr ? find_by_sysv_hash(name) : nullptr;
}

}  // namespace perfregion
