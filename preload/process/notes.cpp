#include "preload/process/notes.hpp"

#include <sys/mman.h>

#include <atomic>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "preload/process/process.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/say.hpp"

namespace perfregion {
namespace {

// Keys and values, each ended by NUL. It has one writer at a time, and only grows.
char kept[size_t{256} << 10];
std::atomic<size_t> kept_size;

bool leave_in_live_folder(std::string_view key, std::string_view value) {
    const sys::File folder(setup.run.live.c_str(), O_PATH | O_DIRECTORY);
    if (!folder) return false;
    const Text<64> draft(Hex{clock::nanoseconds(CLOCK_REALTIME)}, '-', sys::call(SYS_gettid));
    const sys::File file = open_in(folder.fd(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (append_all(file, Text<32>(key, '=').view()) == 0 && append_all(file, value) == 0 &&
        sys::call(SYS_renameat, folder.fd(), draft.c_str(), folder.fd(),
                  Text<80>(draft, kNoteSuffix).c_str()) == 0)
        return true;
    sys::call(SYS_unlinkat, folder.fd(), draft.c_str(), 0);
    return false;
}

// Returns whether the line is in the manifest, or on its way there.
bool write_note(std::string_view key, std::string_view value) {
    const InFirstRoot first_root;
    const int error = append_to_manifest(setup.run, key, value);
    return error == 0 ||
           (error == EACCES && first_root.sees_paths_of(setup.run) && leave_in_live_folder(key, value));
}

bool note(std::string_view key, std::string_view value) {
    if (write_note(key, value)) return true;
    if (kept_size + key.size() + value.size() + 2 > sizeof kept) return false;
    char* end = std::ranges::copy(value, std::ranges::copy(key, kept + kept_size).out + 1).out + 1;
    kept_size = end - kept;
    return false;
}

// The manifest escapes backslashes and newlines.
bool spells(std::string_view line, std::string_view text) {
    for (const char c : text) {
        const std::string_view spelling = c == '\\' ? "\\\\" : c == '\n' ? "\\n" : std::string_view(&c, 1);
        if (!line.starts_with(spelling)) return false;
        line.remove_prefix(spelling.size());
    }
    return line.empty();
}

}  // namespace

void note_matched(std::string_view pattern) { note("matched", pattern); }

// Only a launcher reads these.
void note_searched(std::string_view path) { write_note("searched", path); }

void note_warning(std::string_view kind, const Problem& message) {
    const Text<sizeof(Problem) + 32> value(kind, ' ', message);
    const Text<sizeof value + 16> line("warning", '\0', value, '\0');
    // A library that is loaded again and again has the same things said of it.
    if (std::string_view(kept, kept_size).find(line.view()) != std::string_view::npos) return;
    if (!note("warning", value.view()) || setup.began_run != 0) say(message);
}

void write_kept_notes() {
    for (std::string_view rest(kept, kept_size); !rest.empty();) {
        const std::string_view key = take_field(rest, '\0');
        append_to_manifest(setup.run, key, take_field(rest, '\0'));
    }
}

bool manifest_has_matched(std::string_view pattern) {
    const InFirstRoot first_root;
    if (run_recorded_in(setup.run.directory.c_str()) != setup.run.id) return false;
    const sys::File file(Path(setup.run.directory, '/', kManifestName).c_str(), O_RDONLY | kOpenCautiously);
    const auto size = static_cast<size_t>(status_of(file).st_size);
    const long memory = sys::call(SYS_mmap, nullptr, size, PROT_READ, MAP_PRIVATE, file.fd(), 0);
    if (sys::failed(memory)) return false;
    bool found = false;
    for (std::string_view rest(reinterpret_cast<const char*>(memory), size); !rest.empty() && !found;) {
        std::string_view line = take_field(rest, '\n');
        found = take_field(line, '=') == "matched" && spells(line, pattern);
    }
    sys::call(SYS_munmap, memory, size);
    return found;
}

}  // namespace perfregion
