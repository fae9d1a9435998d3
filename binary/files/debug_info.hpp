// A file's DWARF: its units, and the functions that they define.
#pragma once
#include <map>
#include <optional>

#include "binary/files/dies.hpp"
#include "binary/files/elf_file.hpp"

namespace perfregion::binary {

// What one source file was compiled to. With split DWARF, the two are in different files.
struct Unit {
    Dwarf_Die lines;    // has its addresses and its line table
    Dwarf_Die entries;  // has its functions and types
};

class DebugInfo {
public:
    explicit DebugInfo(const ElfFile& file);

    bool empty() const { return !dwarf_; }
    // Why some of what has been asked for could not be read, as a clause; or empty.
    const std::string& problem() const { return problem_; }

    template <class Visit>
    void for_each_unit(Visit visit) const {
        for (const Dwarf_Die& die : units_) {
            Unit unit = unit_of(die);
            visit(unit);
        }
    }
    std::optional<Unit> unit_at(uint64_t address) const;

    // The functions that begin at an address. More than one: the linker folded those that have the same code.
    std::vector<Dwarf_Die> definitions_at(uint64_t address) const;

    // The class, function or namespace in which a function, or what it is an instance of, is declared.
    std::optional<Dwarf_Die> scope_of(Dwarf_Die function) const;

private:
    struct Span {
        uint64_t start;
        uint64_t end;
        size_t unit;
    };
    struct Definition {
        uint64_t address;
        Dwarf_Die die;
    };

    void find_shared_part();
    Unit unit_of(Dwarf_Die die) const;
    const Span* span_at(uint64_t address) const;
    static void add_definitions(Dwarf_Die& parent, std::vector<Definition>& definitions, int depth);

    using Session = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

    std::string path_;
    std::optional<ElfFile> unpacked_;
    std::optional<ElfFile> shared_file_;  // what dwz has moved out of several debug files
    Session shared_dwarf_{nullptr, dwarf_end};
    Session dwarf_{nullptr, dwarf_end};
    mutable std::string problem_;
    mutable std::map<const void*, std::optional<Dwarf_Die>> scopes_;  // since finding one walks its unit
    std::vector<Dwarf_Die> units_;
    std::vector<Span> spans_;                                        // by address. Clang writes no such table
    mutable std::map<size_t, std::vector<Definition>> definitions_;  // of the units asked about, by address
};

bool has_dwarf(const ElfFile& file);

}  // namespace perfregion::binary
