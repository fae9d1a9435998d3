// What the launcher learns of the program while it samples, from all of its sources.
#pragma once
#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common/arch/sampled_registers.hpp"

namespace perfregion::sampling {

// Identifies a thread's own ring.
struct RingOwner {
    std::string process_file;
    bool has_begun = false;
};
using RingOwnerPointer = std::shared_ptr<RingOwner>;

struct StackCopy {
    arch::SampledRegisters registers;  // by DWARF's numbers
    std::vector<uint8_t> bytes;        // from the stack pointer up
};

struct Sample {
    uint64_t address;
    bool is_in_kernel;
    RingOwnerPointer ring;  // null for the launcher's own sampling
    uint64_t node;
    std::unique_ptr<StackCopy> stack = nullptr;
};

struct Lost {
    uint64_t count;
    RingOwnerPointer ring;
    uint64_t node;
};

struct Mapped {
    uint64_t start;
    uint64_t bytes;
    uint64_t file_offset;
    std::string path;
};

struct OwnCode {
    uint64_t start;
    uint64_t bytes;
};

struct Started {
    pid_t parent;  // the same process, for a thread
};
struct Executed {};
struct Ended {};

struct RingBegan {
    RingOwnerPointer ring;
};
struct RingEnded {
    RingOwnerPointer ring;
};

struct Record {
    uint64_t time;
    pid_t pid;
    pid_t tid;
    std::variant<Sample, Lost, Mapped, OwnCode, Started, Executed, Ended, RingBegan, RingEnded> what;
};
using Records = std::vector<Record>;

// What went wrong in reading them.
struct Troubles {
    bool was_throttled = false;
    bool missed_changes = false;  // to mappings or threads
    int ring_error = 0;           // of a thread's ring that the launcher could not take
};

}  // namespace perfregion::sampling
