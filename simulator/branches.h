// SPDX-License-Identifier: GPL-2.0-or-later
// Which instructions are branches. The intermediate code cannot tell: it also loops for string instructions.
#pragma once
#include <pub_tool_basics.h>

typedef enum { NO_BRANCH, CONDITIONAL, INDIRECT, ALWAYS_PREDICTED } BranchKind;

#if defined(VGA_amd64)

// Displaced code goes back to its function with `jmp [rest]`.
enum { LOADS_OF_JUMP_BACK = 1 };

static inline Bool is_prefix(UChar byte) {
    return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || (byte & 0xfe) == 0xf2;
}

static inline BranchKind branch_kind(const UChar* code, UInt size) {
    while (size > 1 && is_prefix(*code)) ++code, --size;
    if (size == 0) return NO_BRANCH;
    const UChar opcode = code[0];
    const UChar next = size > 1 ? code[1] : 0;
    if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0 || (opcode == 0x0f && (next & 0xf0) == 0x80)) {
        return CONDITIONAL;
    }
    if (opcode == 0xff && (next >> 3 & 7) >= 2 && (next >> 3 & 7) <= 5) return INDIRECT;
    return (opcode & 0xfe) == 0xe8 || opcode == 0xeb || (opcode & 0xfe) == 0xc2 ? ALWAYS_PREDICTED
                                                                                : NO_BRANCH;
}

// Of a conditional branch.
static inline Bool is_taken_on_zero(const UChar* code) {
    while (is_prefix(*code)) ++code;
    return code[0] == 0x74 || (code[0] == 0x0f && code[1] == 0x84);
}

#else

enum { LOADS_OF_JUMP_BACK = 0 };

static inline BranchKind branch_kind(const UChar* code, UInt size) {
    if (size != sizeof(UInt)) return NO_BRANCH;
    const UInt word = *(const UInt*)code;
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7c000000) == 0x34000000) return CONDITIONAL;
    if ((word & 0xfe000000) == 0xd6000000) return (word >> 21 & 7) == 2 ? ALWAYS_PREDICTED : INDIRECT;
    return (word & 0x7c000000) == 0x14000000 ? ALWAYS_PREDICTED : NO_BRANCH;
}

static inline Bool is_taken_on_zero(const UChar* code) {
    const UInt word = *(const UInt*)code;
    return (word & 0x7f000000) == 0x34000000 || (word & 0xff00001f) == 0x54000000;
}

#endif
