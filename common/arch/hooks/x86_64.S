// What a hooked call runs through. Every register is kept: a caller may rely on any that its callee does
// not touch. The code that these call uses no vector register and needs no stack alignment.
// The frames are described in x86_64.hpp.
#include "common/arch/hooks/stubs.h"

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .balign 16
\name:
.endm

.macro call_with_frame handler
    .irp reg, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi
    push %\reg
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rsp, %rdi
    call \handler
    .irp reg, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
    pop %\reg
    .cfi_adjust_cfa_offset -8
    .endr
.endm

    .text

// A thunk has pushed its Hook. Leaves with the return address popped, and three words in the red zone.
function perfregion_hook_entry
    .cfi_startproc
    .cfi_def_cfa_offset 16
    push %rax
    .cfi_adjust_cfa_offset 8
    call_with_frame perfregion_hook_enter
    add $24, %rsp
    .cfi_def_cfa_offset 0
    jmp *-24(%rsp)
    .cfi_endproc

// For a call whose return is of no interest.
function perfregion_hook_pass
    .cfi_startproc
    .cfi_def_cfa_offset 0
    sub $8, %rsp
    .cfi_def_cfa_offset 8
    jmp *-8(%rsp)
    .cfi_endproc

function perfregion_hook_exit
    .cfi_startproc
    call_with_frame perfregion_hook_leave
    ret
    .cfi_endproc

// A loop's probe is this, with two jumps before it and one after: binary/probes/ sees to that.
.macro probe routine
    lea -128(%rsp), %rsp
    push %rsi
    lea 136 + .Lframe_size(%rsp), %rsi  // the function's canonical frame address
    push .Laddresses + 8(%rip)          // an address in the function, for unwinders
    push perfregion_trial_hook(%rip)    // the loop's Hook
    call *.L\routine(%rip)
.endm

// The flags and the red zone are kept too. To an unwinder, the function itself is the caller.
.macro probe_routine name, handler
function \name
    .cfi_startproc
    .cfi_def_cfa_offset 160
    .cfi_offset rip, -144
    push %rax
    .cfi_adjust_cfa_offset 8
    lahf
    seto %al
    .irp reg, rax, r11, r10, r9, r8, rcx, rdx, rdi
    push %\reg
    .cfi_adjust_cfa_offset 8
    .endr
    mov 80(%rsp), %rdi
    call \handler
    .irp reg, rdi, rdx, rcx, r8, r9, r10, r11, rax
    pop %\reg
    .cfi_adjust_cfa_offset -8
    .endr
    add $127, %al
    sahf
    pop %rax
    .cfi_adjust_cfa_offset -8
    mov 24(%rsp), %rsi
    ret $152
    .cfi_endproc
.endm

probe_routine perfregion_probe_begin, perfregion_loop_begin
probe_routine perfregion_probe_end, perfregion_loop_end

// Stub i calls the function in its caller's place, so that stack arguments stay where they are, and returns
// to the address in Site i. The unwinder finds that address through the displacement in the stub's `push`.
#define STUB_SITE OP_BREG(16), 0, OP_CONST1S, -16, OP_AND, OP_DUP, OP_PLUS_UCONST, 6, OP_DEREF_SIZE, 4, \
    OP_PLUS, OP_PLUS_UCONST, 10
#define CALLER_STACK OP_BREG(7), 0, OP_BREG(16), 0, OP_LIT(15), OP_AND, OP_LIT(10), OP_GE, OP_LIT(3), OP_SHL, OP_PLUS

.macro stubs count
    .cfi_escape CFA_DEF_CFA_EXPRESSION, 28, CALLER_STACK, STUB_SITE, ADD_SITE_DEPTH
    .cfi_escape CFA_VAL_EXPRESSION, 16, 14, STUB_SITE, OP_DEREF
    .cfi_escape CFA_VAL_EXPRESSION, 7, 11, CALLER_STACK
    .rept \count
    call *-16(%rsp)
    push perfregion_sites + site * PERFREGION_SITE_SIZE(%rip)
    call .Lexit
    ret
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

// For calibration: a patched entry and its thunk; an empty function; and the jump back into each of two
// functions.
function perfregion_trial_hooked
    jmp 1f
1:  push perfregion_trial_hook(%rip)
    jmp *.Laddresses(%rip)
function perfregion_trial_empty
    ret
function perfregion_trial_resume_empty
    jmp *.Laddresses + 8(%rip)
function perfregion_trial_resume_settling
    jmp *.Laddresses + 16(%rip)

// A probed loop with nothing in it, and one with a call; the second without probes; and a probe that finds its
// loop closed.
.macro passage routine
    jmp 1f
1:  jmp 2f
2:  probe \routine
    jmp 3f
3:
.endm
    .set .Lframe_size, 8
function perfregion_trial_loop
    passage begin
    passage end
    ret
function perfregion_trial_idle_probe
    passage end
    ret
    .set .Lframe_size, 16
function perfregion_trial_settling_loop
    push %rax
    passage begin
    call perfregion_trial_settling
    passage end
    pop %rax
    ret
function perfregion_trial_settling_caller
    push %rax
    call perfregion_trial_settling
    pop %rax
    ret

    .section .data.rel.ro, "aw"
    .balign 8
.Laddresses:
    .quad perfregion_hook_entry, perfregion_trial_empty, perfregion_trial_settling
.Lbegin:
    .quad perfregion_probe_begin
.Lend:
    .quad perfregion_probe_end

#include <cet.h>
    .section .note.GNU-stack, "", @progbits
