// Which file's code lies at an address of a process.
#pragma once
#include <elf.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "cli/run/sampling/records.hpp"

namespace perfregion::sampling {

struct CodeFile {
    enum class Role { program, library_of_ours, planner };

    std::string path;
    std::string build_id;  // in hex
    Role role = Role::program;
    std::vector<Elf64_Phdr> segments;

    // As the file's symbols give addresses. The offset itself, if the file could not be read.
    uint64_t address_of(uint64_t file_offset) const;
};

// Each file is read once, when it is first mapped, since it may be gone or built anew by the run's end.
class CodeFiles {
public:
    CodeFiles(const std::string& library, const std::string& planner);

    // Null for memory that is no file's.
    const CodeFile* find(pid_t process, const std::string& path);

private:
    using Identity = std::tuple<dev_t, ino_t, int64_t, int64_t>;
    static Identity identity_of(const std::string& path);

    Identity library_;
    Identity planner_;
    std::map<std::pair<std::string, Identity>, CodeFile> files_;
};

struct Code {
    const CodeFile* file = nullptr;
    uint64_t address = 0;
    bool is_mapped = false;
    bool is_ours = false;
};

class AddressSpace {
public:
    // Takes the place of what was there, since the kernel tells of no unmapping.
    void add(const Mapped& mapped, const CodeFile* file);
    void add(const OwnCode& code) { own_code_[code.start] = code.start + code.bytes; }
    // Adds what /proc tells of a live process.
    void add_present_mappings(pid_t process, CodeFiles& files);

    Code find(uint64_t address) const;

private:
    struct Range {
        uint64_t end;
        uint64_t file_offset;
        const CodeFile* file;
    };
    void split_at(uint64_t address);

    std::map<uint64_t, Range> ranges_;       // by start
    std::map<uint64_t, uint64_t> own_code_;  // ends by start
    bool is_planner_ = false;
};

}  // namespace perfregion::sampling
