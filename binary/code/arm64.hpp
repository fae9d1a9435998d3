// The names are described in x86_64.hpp. This builds everywhere, so that it is tested everywhere.
#pragma once
#include <elf.h>

#include "binary/code/instruction.hpp"

namespace perfregion::binary::arm64 {

inline constexpr size_t kPatchSize = 4;
inline constexpr const char* kTooShort = "it is too short: a jump takes 4 bytes";
inline constexpr uint16_t kMachine = EM_AARCH64;
inline constexpr size_t kInstructionAlignment = 4;
inline constexpr size_t kShortReach = 0;

inline constexpr uint32_t kStackPointer = 31;
inline constexpr uint32_t kFramePointer = 29;
inline constexpr int64_t kEntryFrameOffset = 0;

inline constexpr uint32_t kRelative = R_AARCH64_RELATIVE;

inline const char* decoder_problem() { return nullptr; }

class Decoder {
public:
    Instruction next(Bytes code, uint64_t address);

private:
    uint64_t pages_[32] = {};  // what adrp last put in each register
    bool link_register_reused_ = false;
};

// b, bl, adr, and adrp with the add that follows it.
Reference far_reference(Bytes code, uint64_t address);
inline Reference short_reference(Bytes, uint64_t) { return {}; }

Code entry_patch();
Code displaced_code(Bytes code, uint64_t address);

}  // namespace perfregion::binary::arm64
