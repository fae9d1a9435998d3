// Looks up the functions that one loaded object defines. dlsym would allocate its error, search the object's
// dependencies too, and be seen by sanitizers that have not started yet.
#pragma once
#include <link.h>

#include <string_view>

namespace perfregion {

class DynamicSymbols {
public:
    explicit DynamicSymbols(const link_map& object);

    const Elf64_Sym* find(std::string_view name) const;

private:
    bool defines(uint32_t index, std::string_view name) const;
    const Elf64_Sym* find_by_gnu_hash(std::string_view name) const;
    const Elf64_Sym* find_by_sysv_hash(std::string_view name) const;

    const Elf64_Sym* symbols_ = nullptr;
    const char* strings_ = nullptr;
    const uint32_t* gnu_hash_ = nullptr;
    const uint32_t* sysv_hash_ = nullptr;
};

}  // namespace perfregion
