// The samples by call stack. The kernel copies the top of the stack, and it is unwound here by the files'
// unwind tables, so the program needs no frame pointers.
#pragma once
#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <optional>
#include <random>
#include <unordered_map>

#include "binary/files/elf_file.hpp"
#include "cli/run/sampling/address_space.hpp"

namespace perfregion::sampling {

struct StackCounts {
    struct Frame {
        uint32_t file;
        uint64_t address;  // the file's own; in a caller, the last byte of the call

        auto operator<=>(const Frame&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
    };
    using Stack = std::vector<Frame>;  // innermost first; empty for code in no file

    // A fair few of the registers that a frame had. A caller's are right where calls keep them.
    struct Drawn {
        std::vector<arch::SampledRegisters> registers;
        uint64_t out_of = 0;
    };

    std::vector<std::string> files;
    std::map<Frame, Drawn> drawn;
    std::map<Stack, uint64_t> samples;
};

class StackCounter {
public:
    void add(const Code& sampled, const StackCopy& copy, const AddressSpace& space);
    StackCounts take() { return std::move(counts_); }

private:
    // How to get to the caller's frame. Offsets of saved registers are from the canonical frame address.
    struct Rule {
        size_t frame_register = 0;
        int64_t frame_offset = 0;
        std::optional<int64_t> return_address;  // none: it is in the link register, if there is one
        size_t link_register = 0;
        std::vector<std::pair<size_t, int64_t>> saved;
    };
    struct File {
        uint32_t number = 0;
        std::optional<binary::ElfFile> elf;
        std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> table{nullptr, dwarf_cfi_end};
        std::unordered_map<uint64_t, std::optional<Rule>> rules;
    };

    File& file_of(const CodeFile& code);
    static std::optional<Rule> read_rule(const File& file, uint64_t address);
    void draw(const StackCounts::Frame& frame, const arch::SampledRegisters& registers);
    StackCounts::Stack unwind(Code code, const StackCopy& copy, const AddressSpace& space);

    std::map<const CodeFile*, File> files_;
    StackCounts counts_;
    std::minstd_rand random_{std::random_device()()};
};

}  // namespace perfregion::sampling
