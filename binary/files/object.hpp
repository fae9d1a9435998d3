// binary/ reads files of code, outside the program that runs them: names/ has the spelling of symbols, files/
// ELF and DWARF, source/ lines and types, search/ the user's patterns, code/ instructions, patching/ what may
// be hooked, loops/ the loops of a function, and probes/ the code that measures them. Addresses are the
// file's own: add the load bias. Nothing is thread-safe.
//
// An Object is the functions and code of one ELF file.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "binary/files/debug_info.hpp"
#include "binary/files/elf_file.hpp"
#include "binary/files/far_jumps.hpp"

namespace perfregion::binary {

struct Range {
    uint64_t address = 0;
    uint64_t size = 0;

    uint64_t end() const { return address + size; }
    bool contains(uint64_t at) const { return at - address < size; }
};

struct Symbol {
    uint64_t address;
    uint64_t size;
    const char* text;     // as in the file, where `name@VERSION` occurs too; lasts as long as the Object
    const char* version;  // null if it has none
    uint32_t source;      // equal for the local symbols of one source file; 0 for the others
    bool is_ifunc;
    bool is_weak;
    bool is_exported;     // in the dynamic table, so `text` is the bare name that dlsym and dlvsym take
    bool is_old_version;  // only dlvsym finds it

    std::string_view name() const {
        const std::string_view all = text;
        return {text, std::min(all.size(), all.find('@'))};
    }
};

struct Function {
    uint64_t address = 0;  // of the resolver, for an IFUNC
    uint64_t size = 0;     // from the unwind table if no symbol has one; 0 if unknown
    Range cold;            // its `.cold` part, which may jump back into it; empty if it has none
    bool is_ifunc = false;
    std::span<const Symbol> symbols;  // all its names, the best first; none if stripped
};

// The canonical frame address is a DWARF register plus an offset.
struct CfaRule {
    uint32_t dwarf_register;
    int64_t offset;
    bool is_indirect = false;  // that is where it is stored, as in a frame that GCC has aligned

    bool operator==(const CfaRule&) const = default;
};

// Where an exception from some instructions goes on, in their own function.
struct LandingPad {
    Range thrown_in;
    uint64_t address;
    bool only_cleans_up;  // it catches nothing
};

class Object {
public:
    // Throws Unreadable. `name` is what the file is known by, if `path` is something like /proc/self/exe.
    explicit Object(const std::string& path, const std::string& name = {});
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    // Throws Unreadable unless its code is for this architecture. Names and lines can be read of any.
    void require_native() const;

    const ElfFile& file() const { return file_; }
    const elf::Dynamic& dynamic() const { return dynamic_; }
    std::string_view path() const { return path_; }
    std::string_view file_name() const;
    // No full symbol table, here or in a debug file: only exported functions have names.
    bool is_stripped() const { return is_stripped_; }
    bool has_fortran() const { return has_fortran_; }
    bool is_loader() const;
    bool is_program() const { return dynamic_.soname().empty() && !file_.interpreter().empty(); }
    bool is_static_program() const {
        return file_.interpreter().empty() && file_.header().e_entry != 0 &&
               file_name().find(".so") == std::string_view::npos;
    }

    // By address, with aliases together. `.cold` parts are not among them.
    std::span<const Symbol> symbols() const { return symbols_; }
    // `symbol` is an element of symbols().
    Function function_of(const Symbol& symbol) const;
    // The function around an address, such as an IFUNC's choice; from the unwind table if it has no symbol.
    std::optional<Function> function_at(uint64_t address) const;
    // The same, but a cold part gives its function.
    std::optional<Function> function_owning(uint64_t address) const;
    // The best name of the function, or of the cold part, that holds an address. Null if it has none.
    const Symbol* symbol_around(uint64_t address) const;

    // The executable sections, or the executable segments of a file that has no sections.
    std::span<const Range> executable_ranges() const { return executable_; }
    bool is_executable(uint64_t address) const;
    // The file's bytes, of code or data; fewer if the segment ends sooner.
    std::span<const uint8_t> bytes(uint64_t address, uint64_t size) const {
        return file_.bytes(address, size);
    }

    // The rule is the one that holds before the instruction at `address` runs.
    std::optional<CfaRule> cfa_at(uint64_t address) const;
    // Of the function, or the cold part, that holds an address. None if its table cannot be understood.
    std::optional<std::vector<LandingPad>> landing_pads(uint64_t address) const;
    // These are read when first asked for.
    const DebugInfo& debug_info() const;
    const FarJumps& far_jumps() const;

private:
    void read_segments();
    void read_symbols();
    void read_table(const ElfFile& file, uint32_t type);
    Range cold_part_of(std::span<const Symbol> names) const;
    std::optional<Range> unwind_range_at(uint64_t address) const;
    struct UnwindEntry {
        uint64_t start;
        uint64_t description;  // the FDE's address
    };
    // The last that starts at or before the address.
    std::optional<UnwindEntry> unwind_entry_at(uint64_t address) const;

    std::string path_;
    ElfFile file_;
    std::optional<ElfFile> debug_file_;
    std::optional<ElfFile> embedded_file_;
    elf::Dynamic dynamic_;
    bool is_stripped_ = true;
    bool has_fortran_ = false;
    Range unwind_index_;
    std::vector<Range> executable_;
    std::vector<Symbol> symbols_;
    std::vector<Symbol> cold_parts_;  // by name
    mutable std::optional<DebugInfo> debug_info_;
    mutable std::optional<FarJumps> far_jumps_;
    mutable std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> cfi_{nullptr, dwarf_cfi_end};
};

}  // namespace perfregion::binary
