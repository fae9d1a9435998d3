// SPDX-License-Identifier: GPL-2.0-or-later
// The linker puts these in place of Valgrind's readers of line numbers and of unwind rules. The tool has no
// use for either, reading them is most of Valgrind's start-up, and it complains of DWARF that it does not
// know.

void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void);
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void) {}

void __wrap_vgModuleLocal_read_callframe_info_dwarf3(void);
void __wrap_vgModuleLocal_read_callframe_info_dwarf3(void) {}
