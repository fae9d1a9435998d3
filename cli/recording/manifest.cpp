#include "cli/recording/manifest.hpp"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

#include "common/recording/layout.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

// Removes and returns what comes before the separator.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view head = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(head.size() + 1, text.size()));
    return head;
}

std::string unescaped(std::string_view value) {
    std::string text;
    for (size_t i = 0; i < value.size(); ++i) {
        const bool escape = value[i] == '\\' && i + 1 < value.size();
        if (escape) ++i;
        text += escape && value[i] == 'n' ? '\n' : value[i];
    }
    return text;
}

template <class Number>
std::optional<Number> number_in(std::string_view text, int base = 10) {
    Number number{};
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number, base);
    return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

void set_entry(Manifest& manifest, std::string_view key, std::string_view value) {
    if (key == "run") manifest.run = number_in<uint64_t>(value, 16);
    if (key == "arg") manifest.command.emplace_back(value);
    if (key == "cpu") manifest.cpu = value;
    if (key == "kernel") manifest.kernel = value;
    if (key == "host") manifest.host = value;
    if (key == "live") manifest.live = value;
    if (key == "exit_code") manifest.ending.code = number_in<int>(value);
    if (key == "exit_signal") manifest.ending.signal = number_in<int>(value);
    if (key == "warning") {
        const std::string_view kind = take_until(value, ' ');
        manifest.warnings.push_back({std::string(kind), std::string(value)});
    }
}

}  // namespace

Manifest parse_manifest(std::string_view text, const std::filesystem::path& file) {
    if (take_until(text, '\n') != kManifestSignature) {
        throw std::runtime_error(fmt::format("{} is not the manifest of a recording", file.string()));
    }
    Manifest manifest;
    // A line without its newline may have lost the end of its value.
    while (text.find('\n') != std::string_view::npos) {
        std::string_view value = take_until(text, '\n');
        const std::string_view key = take_until(value, '=');
        if (key == "format" && number_in<uint32_t>(value) != layout::kFormat) {
            throw std::runtime_error(
                fmt::format("{} has format {:.20}, and this perfregion reads format {}: use the version that "
                            "recorded it",
                            file.string(), value, layout::kFormat));
        }
        set_entry(manifest, key, unescaped(value));
    }
    if (!text.empty() || !manifest.run) {
        manifest.warnings.push_back({"damaged", fmt::format("{} is cut short or damaged", file.string())});
    }
    return manifest;
}

}  // namespace perfregion
