// SPDX-License-Identifier: GPL-2.0-or-later
#include "modules.h"

#include <elf.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_vki.h>

enum { MOST_SEGMENTS = 32, MOST_NOTE_BYTES = 1024 };

typedef struct File {
    struct File* next;
    ULong device, inode;
    Word number;  // NO_MODULE if it could not be read as ELF
    UInt segment_count;
    Elf64_Phdr segments[MOST_SEGMENTS];
} File;

static File* files;
static Module* modules;
static Word count;

Word module_count(void) { return count; }
const Module* module_at(Word number) { return &modules[number]; }

static Bool read_at(Int descriptor, ULong offset, void* buffer, SizeT size) {
    if (VG_(lseek)(descriptor, (Off64T)offset, VKI_SEEK_SET) < 0) return False;
    return VG_(read)(descriptor, buffer, (Int)size) == (Int)size;
}

static void find_build_id(Int descriptor, const Elf64_Phdr* segment, HChar* hex) {
    UInt words[MOST_NOTE_BYTES / sizeof(UInt)];
    const UChar* notes = (const UChar*)words;
    const SizeT size = VG_MIN(segment->p_filesz, sizeof words);
    const SizeT alignment = segment->p_align == 8 ? 8 : 4;
    if (!read_at(descriptor, segment->p_offset, words, size)) return;
    for (SizeT at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        const Elf64_Nhdr* note = (const Elf64_Nhdr*)(notes + at);
        const SizeT name = at + sizeof *note;
        const SizeT value = VG_ROUNDUP(name + note->n_namesz, alignment);
        at = VG_ROUNDUP(value + note->n_descsz, alignment);
        if (at > size || note->n_type != NT_GNU_BUILD_ID || note->n_descsz > MOST_BUILD_ID_BYTES) continue;
        if (note->n_namesz != sizeof "GNU" || VG_(memcmp)(notes + name, "GNU", sizeof "GNU") != 0) continue;
        for (SizeT i = 0; i < note->n_descsz; ++i) VG_(sprintf)(hex + 2 * i, "%02x", notes[value + i]);
    }
}

static Word number_for(const HChar* path, Module module) {
    for (Word number = 0; number < count; ++number) {
        const Module* known = &modules[number];
        if (VG_STREQ(known->path, path) && VG_STREQ(known->build_id, module.build_id)) return number;
    }
    module.path = VG_(strdup)("perfregion.path", path);
    modules = VG_(realloc)("perfregion.modules", modules, (count + 1) * sizeof *modules);
    modules[count] = module;
    return count++;
}

static void read_headers(File* file, Int descriptor, const HChar* path) {
    Elf64_Ehdr header;
    if (!read_at(descriptor, 0, &header, sizeof header)) return;
    if (VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) return;
    file->segment_count = VG_MIN(header.e_phnum, MOST_SEGMENTS);
    if (!read_at(descriptor, header.e_phoff, file->segments, file->segment_count * sizeof(Elf64_Phdr)))
        return;
    Module module = {0};
    for (UInt i = 0; i < file->segment_count; ++i) {
        if (file->segments[i].p_type == PT_NOTE)
            find_build_id(descriptor, &file->segments[i], module.build_id);
    }
    file->number = number_for(path, module);
}

static void read_file(File* file, const NSegment* mapping) {
    file->number = NO_MODULE;
    const HChar* path = VG_(am_get_filename)(mapping);
    const Int descriptor = path != NULL ? VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0) : -1;
    if (descriptor < 0) return;
    read_headers(file, descriptor, path);
    VG_(close)(descriptor);
}

static File* known_file(const NSegment* mapping) {
    File* file = files;
    while (file != NULL && (file->device != mapping->dev || file->inode != mapping->ino)) file = file->next;
    return file;
}

static File* load_file(const NSegment* mapping) {
    File* file = known_file(mapping);
    if (file == NULL) {
        file = VG_(malloc)("perfregion.file", sizeof *file);
        *file = (File){.next = files, .device = mapping->dev, .inode = mapping->ino};
        files = file;
    }
    read_file(file, mapping);
    return file;
}

static const NSegment* file_mapping_at(Addr address) {
    const NSegment* mapping = VG_(am_find_nsegment)(address);
    return mapping != NULL && mapping->kind == SkFileC ? mapping : NULL;
}

void on_mapping(Addr start, SizeT size, Bool readable, Bool writable, Bool executable, ULong debug_info) {
    (void)size, (void)readable, (void)writable, (void)debug_info;
    const NSegment* mapping = executable ? file_mapping_at(start) : NULL;
    if (mapping != NULL) load_file(mapping);
}

Place place_of(Addr code) {
    const Place nowhere = {code, NO_MODULE};
    const NSegment* mapping = file_mapping_at(code);
    if (mapping == NULL) return nowhere;
    const File* file = known_file(mapping);
    if (file == NULL) file = load_file(mapping);
    if (file->number == NO_MODULE) return nowhere;
    const ULong offset = code - mapping->start + mapping->offset;
    for (const Elf64_Phdr* segment = file->segments; segment != file->segments + file->segment_count;
         ++segment) {
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            return (Place){offset - segment->p_offset + segment->p_vaddr, file->number};
    }
    return nowhere;
}
