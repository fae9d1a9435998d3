// SPDX-License-Identifier: GPL-2.0-or-later
// The linker puts this in place of Valgrind's reader of line numbers. The tool has no use for them, reading
// them is most of Valgrind's start-up, and Valgrind gives up on forms of DWARF newer than itself.

void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void);
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void) {}
