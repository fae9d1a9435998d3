#include "preload/process/next_program.hpp"

#include <elf.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "preload/process/process.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/say.hpp"

namespace perfregion {
namespace {

constexpr std::string_view kPreload = "LD_PRELOAD=";

// The library's part of an LD_PRELOAD entry, or empty.
std::string_view library_in(std::string_view entry) {
    if (!entry.starts_with(kPreload)) return {};
    for (std::string_view rest = after_chars(entry, kPreload.size()); !rest.empty();) {
        const std::string_view path = first_chars(rest, rest.find_first_of(": "));
        if (path.ends_with("libperfregion.so")) return path;
        rest = after_chars(rest, path.size() + 1);
    }
    return {};
}

enum class Kind { missing, dynamic_32_bit, other };

Kind kind_of(const char* path) {
    // Opening anything but a regular file may have an effect.
    struct stat status {};
    if (sys::call_at(SYS_newfstatat, path, &status) != 0 || !S_ISREG(status.st_mode)) return Kind::missing;
    if ((status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) == 0) return Kind::missing;
    struct {
        Elf32_Ehdr header;
        Elf32_Phdr segments[4];  // linkers put the loader's name first or second
    } start{};
    read_start(sys::File(path, O_RDONLY), {reinterpret_cast<char*>(&start), sizeof start});
    const std::string_view identity(reinterpret_cast<const char*>(start.header.e_ident), EI_NIDENT);
    if (!identity.starts_with(ELFMAG) || identity[EI_CLASS] != ELFCLASS32) return Kind::other;
    const bool has_loader = std::ranges::count(start.segments, uint32_t{PT_INTERP}, &Elf32_Phdr::p_type) != 0;
    return has_loader ? Kind::dynamic_32_bit : Kind::other;
}

// Shorter than a Path, since this is the program's stack. One that overflows is left to the loader.
using ShortPath = Text<512>;

Kind kind_in_path(const char* name) {
    Kind kind = Kind::missing;
    for (std::string_view rest = environment_value("PATH"); !rest.empty() && kind == Kind::missing;) {
        const std::string_view folder = take_field(rest, ':');
        kind = kind_of(ShortPath(folder.empty() ? "." : folder, '/', name).c_str());
    }
    return kind;
}

bool is_out_of_reach(std::string_view library) {
    const ShortPath path(library);
    if (path.overflowed() || !library.starts_with('/') || library.find('$') != std::string_view::npos)
        return false;
    const long result = sys::call_at(SYS_faccessat, path.c_str(), R_OK);
    return result == -ENOENT || result == -EACCES;
}

[[gnu::noinline]] void tell_of(const char* program, std::string_view cause) {
    const Problem message(in_quotes(program), " was not measured, nor was anything that it started: ", cause);
    const InFirstRoot first_root;
    if (append_to_manifest(setup.run, "warning", Problem("not-recorded ", message).view()) != 0) say(message);
}

[[gnu::noinline]] bool has_lost_recording() {
    return unrecorded_calls_are_reported() && has_left_first_root() &&
           run_recorded_in(setup.run.directory.c_str()) != setup.run.id &&
           sys::call_at(SYS_faccessat, setup.run.live.c_str(), F_OK) != 0;
}

}  // namespace

const char* useless_preload(const char* program, Search search, char* const* environment) {
    if (process == nullptr || program == nullptr || environment == nullptr) return nullptr;
    while (*environment != nullptr && library_in(*environment).empty()) ++environment;
    if (*environment == nullptr) return nullptr;

    const bool is_name =
        search == Search::in_path && std::string_view(program).find('/') == std::string_view::npos;
    const Kind kind = is_name ? kind_in_path(program) : kind_of(program);
    if (kind == Kind::missing) return nullptr;
    if (kind == Kind::dynamic_32_bit) {
        tell_of(program, "it is a 32-bit program, and the library is 64-bit; build it for 64 bits");
        return *environment;
    }
    if (is_out_of_reach(library_in(*environment))) {
        tell_of(program,
                "the library cannot be read in its root directory, or by its user; make it readable there");
        return *environment;
    }
    if (has_lost_recording())
        tell_of(program, "the recording is outside its root directory; mount it there at the same path");
    return nullptr;
}

void copy_without_library(const char* entry, char* copy) {
    const std::string_view whole = entry;
    const std::string_view library = library_in(whole);
    std::string_view before = first_chars(whole, library.data() - entry);
    std::string_view after = after_chars(whole, before.size() + library.size());
    // With one of its separators.
    if (!after.empty()) {
        after.remove_prefix(1);
    } else if (before != kPreload) {
        before.remove_suffix(1);
    }
    *std::ranges::copy(after, std::ranges::copy(before, copy).out).out = '\0';
}

}  // namespace perfregion
