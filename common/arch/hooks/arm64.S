// What a hooked call runs through. Every register is kept but x16 and x17, which any call may change. The
// code that these call uses no vector register. The frames are described in arm64.hpp.
#include "common/arch/hooks/stubs.h"

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .balign 16
\name:
.endm

.macro each_pair instruction
    \instruction x2, x3, [sp, 16]
    \instruction x4, x5, [sp, 32]
    \instruction x6, x7, [sp, 48]
    \instruction x8, x9, [sp, 64]
    \instruction x10, x11, [sp, 80]
    \instruction x12, x13, [sp, 96]
    \instruction x14, x15, [sp, 112]
    \instruction x16, x17, [sp, 128]
    \instruction x18, x30, [sp, 144]
.endm

.macro call_with_frame handler
    stp x0, x1, [sp, -160]!
    .cfi_def_cfa_offset 160
    each_pair stp
    .cfi_offset 30, -8
    mov x0, sp
    bl \handler
    each_pair ldp
    .cfi_restore 30
    ldp x0, x1, [sp], 160
    .cfi_def_cfa_offset 0
.endm

    .text

// A thunk has put its Hook in x17.
function perfregion_hook_entry
    .cfi_startproc
    call_with_frame perfregion_hook_enter
    br x16
    .cfi_endproc

// For a call whose return is of no interest.
function perfregion_hook_pass
    .cfi_startproc
    br x17
    .cfi_endproc

// x30 is in the stub, just before the offset of its Site.
function perfregion_hook_exit
    .cfi_startproc
    ldrsw x16, [x30, 8]
    add x17, x30, x16
    ldr x30, [x17]
    call_with_frame perfregion_hook_leave
    ret
    .cfi_endproc

// Stub i calls the function in its caller's place, and returns to the address in Site i. The unwinder finds
// that address through x30, less any pointer authentication code.
#define STUB_SITE OP_BREG(30), 0, OP_LIT(16), OP_SHL, OP_LIT(16), OP_SHR, \
    OP_DUP, OP_PLUS_UCONST, 8, OP_DEREF_SIZE, 4, OP_PLUS

.macro stubs count
    .cfi_escape CFA_DEF_CFA_EXPRESSION, 18, OP_BREG(31), 0, STUB_SITE, ADD_SITE_DEPTH
    .cfi_escape CFA_VAL_EXPRESSION, 30, 13, STUB_SITE, OP_DEREF
    .cfi_escape CFA_VAL_EXPRESSION, 31, 2, OP_BREG(31), 0
    .rept \count
    blr x17
1:  b .Lexit
    nop
    .word perfregion_sites + site * PERFREGION_SITE_SIZE - 1b
    .set site, site + 1
    .endr
.endm

    .set .Lexit, perfregion_hook_exit
    .set site, 0
function perfregion_stubs
    .cfi_startproc
    .cfi_personality 0x1b, perfregion_hook_unwound
    stubs PERFREGION_FUNCTION_STUBS
    .cfi_endproc
    .cfi_startproc
    stubs PERFREGION_LAP_STUBS
    .cfi_endproc

// For calibration: as many instructions as a patched entry and its thunk; an empty function; and the jump
// back into each of two functions.
function perfregion_trial_hooked
    adrp x17, perfregion_trial_hook
    ldr x17, [x17, :lo12:perfregion_trial_hook]
    adr x16, perfregion_hook_entry
    br x16
function perfregion_trial_empty
    ret
function perfregion_trial_resume_empty
    b perfregion_trial_empty
function perfregion_trial_resume_settling
    b perfregion_trial_settling

    .section .note.GNU-stack, "", %progbits
