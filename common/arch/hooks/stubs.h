// What the trampolines in assembly and the code in C++ agree on.
#pragma once

#define PERFREGION_FUNCTION_STUBS 32768
#define PERFREGION_LAP_STUBS 1024
#define PERFREGION_STUB_SIZE 16
#define PERFREGION_SITE_SIZE 40

#ifdef __ASSEMBLER__
// DWARF.
#define CFA_DEF_CFA_EXPRESSION 0x0f
#define CFA_VAL_EXPRESSION 0x16
#define OP_DEREF 0x06
#define OP_CONST1S 0x09
#define OP_DUP 0x12
#define OP_AND 0x1a
#define OP_PLUS 0x22
#define OP_PLUS_UCONST 0x23
#define OP_SHL 0x24
#define OP_SHR 0x25
#define OP_GE 0x2a
#define OP_LIT(n) (0x30 + (n))
#define OP_BREG(n) (0x70 + (n))
#define OP_DEREF_SIZE 0x94

// A stub has no frame, but libgcc tells frames apart by their CFA. So a stub's is the stack pointer plus
// Site::depth, a few bytes, and the stack pointer has a rule of its own.
#define ADD_SITE_DEPTH OP_PLUS_UCONST, 8, OP_DEREF, OP_PLUS
#endif
