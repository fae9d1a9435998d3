// elfutils and the C++ demangler, each loaded privately when first asked for, and never unloaded.
#pragma once
#include <elfutils/libdw.h>
#include <libelf.h>

// clang-format off
#define PERFREGION_LIBELF(X) \
    X(elf_version) X(elf_begin) X(elf_end) X(elf_cntl) X(elf_rawfile) X(elf64_getehdr) X(elf64_getphdr) \
    X(elf_getphdrnum) X(elf_nextscn) X(elf_getscn) X(elf64_getshdr) X(elf_getdata) X(elf_strptr) \
    X(elf_getshdrstrndx)
#define PERFREGION_LIBDW(X) \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_getcfi_elf) X(dwarf_cfi_end) X(dwarf_cfi_addrframe) \
    X(dwarf_frame_cfa) X(dwarf_get_units) X(dwarf_haspc) X(dwarf_ranges) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_tag) X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_formref_die) X(dwarf_formudata) \
    X(dwarf_formstring) X(dwarf_peel_type) X(dwarf_bytesize) X(dwarf_getsrclines) X(dwarf_onesrcline) \
    X(dwarf_lineaddr) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_lineendsequence) X(dwarf_linebeginstatement)
// clang-format on
#define PERFREGION_POINTER_TO(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)

namespace perfregion::symbols {

struct Libelf {
    PERFREGION_LIBELF(PERFREGION_POINTER_TO)
};
struct Libdw {
    PERFREGION_LIBDW(PERFREGION_POINTER_TO)
};
using CxaDemangle = char* (*)(const char* mangled, char* buffer, size_t* size, int* status);

// Null if the library is not installed.
const Libelf* libelf();
const Libdw* libdw();
CxaDemangle cxa_demangle();

}  // namespace perfregion::symbols
