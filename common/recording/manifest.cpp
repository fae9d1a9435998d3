#include "common/recording/manifest.hpp"

#include <sys/utsname.h>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {
namespace {

// Buffered, so that an appended line is one write and lines from several processes stay whole.
class LineWriter {
public:
    explicit LineWriter(const sys::File& file) : file_(file) {}

    void put(std::string_view text) {
        for (const char c : text) {
            if (size_ == sizeof buffer_) flush();
            buffer_[size_++] = c;
        }
    }
    void line(std::string_view key, std::string_view value) {
        put(key);
        put("=");
        for (const char& c : value) put(c == '\\' ? "\\\\" : c == '\n' ? "\\n" : std::string_view(&c, 1));
        put("\n");
    }
    int flush() {
        if (error_ == 0) error_ = append_all(file_, {buffer_, size_});
        size_ = 0;
        return error_;
    }

private:
    const sys::File& file_;
    char buffer_[2048]{};
    size_t size_ = 0;
    int error_ = 0;
};

// The value in the first complete `key separator value` line.
std::string_view value_in(std::string_view lines, std::string_view key, char separator) {
    while (lines.find('\n') != std::string_view::npos) {
        std::string_view line = take_field(lines, '\n');
        if (trimmed(take_field(line, separator)) == key) return trimmed(line);
    }
    return {};
}

Text<128> cpu_name() {
    char buffer[1024];
    const std::string_view info = read_small_file("/proc/cpuinfo", buffer);
    const std::string_view part = value_in(info, "CPU part", ':');
    if (part.empty()) return Text<128>(value_in(info, "model name", ':'));
    return Text<128>("Arm implementer ", value_in(info, "CPU implementer", ':'), " part ", part);
}

std::optional<ManifestHead> head_of(const sys::File& manifest) {
    char buffer[768];
    std::string_view lines = read_start(manifest, buffer);
    if (take_field(lines, '\n') != kManifestSignature) return std::nullopt;
    return ManifestHead{parse_unsigned(value_in(lines, "run", '='), 16).value_or(0),
                        Text<128>(value_in(lines, "live", '=')),
                        status_of(manifest).st_uid,
                        parse_unsigned(value_in(lines, "job", '='), 16),
                        parse_unsigned(value_in(lines, "ranks", '=')).value_or(0),
                        Text<72>(value_in(lines, "host", '='))};
}

}  // namespace

std::optional<ManifestHead> read_manifest_head(const sys::File& folder) {
    return head_of(open_in(folder.fd(), kManifestName, O_RDONLY | kOpenCautiously));
}

Text<72> this_host() {
    utsname system{};
    sys::call(SYS_uname, &system);
    return Text<72>(system.nodename);
}

int write_manifest(const sys::File& file, const Run& run, Subject subject, std::string_view command) {
    LineWriter out(file);
    out.put(kManifestSignature);
    out.put("\n");
    out.line("format", Text<24>(layout::kFormat).view());
    out.line("run", Text<24>(Hex{run.id}).view());
    if (!run.live.empty()) out.line("live", run.live.view());
    if (run.rank && subject == Subject::job) {
        out.line("job", Text<24>(Hex{run.rank->job}).view());
        out.line("ranks", Text<24>(run.rank->size).view());
    } else if (run.rank) {
        out.line("rank", spelling_of(*run.rank).view());
    }
    utsname system{};
    sys::call(SYS_uname, &system);
    out.line("cpu", cpu_name().view());
    out.line("kernel", system.release);
    out.line("host", system.nodename);
    while (!command.empty()) out.line("arg", take_field(command, '\0'));
    return out.flush();
}

int append_to_manifest(const Run& run, std::string_view key, std::string_view value) {
    const sys::File folder(run.directory.c_str(), kOpenFolder);
    return folder ? append_to_manifest(folder, run.id, key, value) : folder.error();
}

int append_to_manifest(const sys::File& folder, uint64_t run, std::string_view key, std::string_view value) {
    const sys::File manifest = open_in(folder.fd(), kManifestName, O_RDWR | O_APPEND | kOpenCautiously);
    if (!manifest) return manifest.error();
    if (const auto head = head_of(manifest); !head || head->run != run) return ESTALE;
    LineWriter out(manifest);
    out.line(key, value);
    return out.flush();
}

}  // namespace perfregion
