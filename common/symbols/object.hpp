// The functions and code of one ELF file. Addresses are the file's own: add the load bias.
// Everything here may call dlopen and malloc and change errno, and nothing is thread-safe.
#pragma once
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "common/base/text.hpp"
#include "common/symbols/list.hpp"

namespace perfregion::symbols {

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
};

struct IntegerWidth {
    uint8_t bits = 0;  // 0: unknown
    bool is_signed = false;
};

class Object {
public:
    // `name` is what the file is known by, if `path` is something like /proc/self/exe.
    explicit Object(const char* path, const char* name = nullptr);
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object();

    // If false, problem() says why, and the object is empty.
    explicit operator bool() const { return problem_.empty(); }
    const Problem& problem() const { return problem_; }

    std::string_view path() const { return path_.view(); }
    std::string_view file_name() const;
    std::span<const uint8_t> build_id() const;
    // No full symbol table, here or in a debug file: only exported functions have names.
    bool is_stripped() const { return is_stripped_; }
    bool has_section(std::string_view name) const;

    // By address, with aliases together. `.cold` parts are not among them.
    std::span<const Symbol> symbols() const { return {symbols_.begin(), symbols_.size()}; }
    // `symbol` is an element of symbols().
    Function function_of(const Symbol& symbol) const;
    // The function around an address, such as an IFUNC's choice; from the unwind table if it has no symbol.
    std::optional<Function> function_at(uint64_t address) const;

    // The executable sections, or the executable segments of a file that has no sections.
    std::span<const Range> executable_ranges() const { return {executable_.begin(), executable_.size()}; }
    // The file's bytes, of code or data; fewer if the segment ends sooner.
    std::span<const uint8_t> bytes(uint64_t address, uint64_t size) const;

    // These load libdw. The rule is the one that holds before the instruction at `address` runs.
    std::optional<CfaRule> cfa_at(uint64_t address) const;
    // `index` counts integer and pointer registers from 0, as OpsSource does.
    IntegerWidth argument_type(uint64_t function_address, uint32_t index) const;
    IntegerWidth result_type(uint64_t function_address) const;
    // Null if there is no debug information.
    Dwarf* dwarf() const;

private:
    void read_segments();
    void read_symbols();
    void read_table(Elf* elf, uint32_t type);
    Range cold_part_of(std::span<const Symbol> names) const;
    std::optional<Range> unwind_range_at(uint64_t address) const;
    std::optional<Dwarf_Die> definition_at(uint64_t address) const;
    void add_definitions(Dwarf_Die& parent, int depth) const;

    Path path_;
    Problem problem_;
    Elf* elf_ = nullptr;
    Elf* debug_elf_ = nullptr;
    bool is_stripped_ = true;
    std::span<const uint8_t> image_;
    struct Segment {
        Range range;
        uint64_t offset;
    };
    List<Segment> segments_;
    Range unwind_index_;
    List<Range> executable_;
    List<Symbol> symbols_;
    List<Symbol> cold_parts_;  // by name
    mutable std::optional<Dwarf*> dwarf_;
    mutable std::optional<Dwarf_CFI*> cfi_;
    struct Definition {
        uint64_t address;
        Dwarf_Die die;
    };
    mutable List<Definition> definitions_;  // of the unit that was last asked about, by address
};

}  // namespace perfregion::symbols
