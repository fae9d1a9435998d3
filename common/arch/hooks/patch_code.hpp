// Machine code, read and written, in the terms that both architectures share.
#pragma once
#include <cstdint>
#include <span>

namespace perfregion::arch {

using Bytes = std::span<const uint8_t>;

template <class T>
T load(Bytes bytes, size_t offset = 0) {
    T value;
    __builtin_memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

constexpr bool fits_signed(int64_t value, unsigned bits) { return value >> (bits - 1) == value >> 63; }

enum class Flow : uint8_t { next, branch, jump, call, indirect_jump, indirect_call, stop };

struct Instruction {
    uint8_t size = 0;  // 0: not an instruction
    Flow flow = Flow::next;
    uint64_t target = 0;              // of a branch, jump or call
    uint64_t refers_to = 0;           // the address that it reads or computes, where the code tells
    const char* immovable = nullptr;  // why it cannot run at another address

    // A read through the stack or frame pointer, which may be of the return address.
    bool reads_stack = false;
    uint8_t base_register = 0;  // DWARF's number
    int64_t offset = 0;
    bool moves_stack = false;
    bool reads_link_register = false;

    bool has_target() const { return flow == Flow::branch || flow == Flow::jump || flow == Flow::call; }
    bool is_call() const { return flow == Flow::call || flow == Flow::indirect_call; }
    bool ends_flow() const { return flow == Flow::jump || flow == Flow::indirect_jump || flow == Flow::stop; }
};

// What some bytes would refer to, if an instruction began there.
struct Reference {
    uint64_t address = 0;  // 0: nothing
    bool is_branch = false;
};

// Code that is to run at `address`. It only counts what does not fit the buffer.
class Emitter {
public:
    Emitter(std::span<uint8_t> buffer, uint64_t address) : buffer_(buffer), address_(address) {}

    void copy(Bytes bytes) {
        for (const uint8_t byte : bytes) {
            if (size_ < buffer_.size()) buffer_[size_] = byte;
            ++size_;
        }
    }
    template <class... Values>
    void put(Values... values) {
        (copy({reinterpret_cast<const uint8_t*>(&values), sizeof values}), ...);
    }
    void align(size_t unit) {
        while (here() % unit != 0) put(uint8_t{0});
    }

    uint64_t here() const { return address_ + size_; }
    size_t size() const { return size_; }

private:
    std::span<uint8_t> buffer_;
    uint64_t address_;
    size_t size_ = 0;
};

}  // namespace perfregion::arch
