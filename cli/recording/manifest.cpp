#include "cli/recording/manifest.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <stdexcept>

#include "common/base/strings.hpp"
#include "common/recording/layout.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

template <class Number>
std::optional<Number> number_in(std::string_view text, int base = 10) {
    Number number{};
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number, base);
    return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

double share_in(std::string_view text) {
    double share = 0;
    std::from_chars(text.data(), text.data() + text.size(), share);
    return share > 0 ? std::min(share, 1.0) : 0;
}

WholeCount whole_count_in(std::string_view line) {
    WholeCount count;
    count.event = take_field(line, '\t');
    count.status = take_field(line, '\t');
    count.coverage = share_in(take_field(line, '\t'));
    count.value = number_in<uint64_t>(line);
    return count;
}

void add_interval(std::vector<Interval>& intervals, std::string_view line) {
    const uint64_t start = intervals.empty() ? 0 : intervals.back().end_nanoseconds;
    const auto end = number_in<uint64_t>(take_field(line, '\t'));
    if (!end || *end < start) return;
    intervals.push_back({start, *end, {}});
    while (!line.empty()) intervals.back().growth.push_back(number_in<uint64_t>(take_field(line, '\t')));
}

// A daemon may load a library after the launcher has said that the pattern matches nothing.
void add_match(Manifest& manifest, std::string_view pattern) {
    manifest.matched.emplace_back(pattern);
    std::erase_if(manifest.warnings, [&](const Warning& warning) {
        const size_t subject = warning.message.find('\'');
        return warning.kind == "no-match" &&
               subject == warning.message.find(in_quotes(trimmed(pattern)).view());
    });
}

void set_entry(Manifest& manifest, std::string_view key, std::string_view value) {
    if (key == "run") manifest.run = number_in<uint64_t>(value, 16);
    if (key == "arg") manifest.command.emplace_back(value);
    if (key == "cpu") manifest.cpu = value;
    if (key == "kernel") manifest.kernel = value;
    if (key == "host") manifest.host = value;
    if (key == "cache") manifest.cache = value;
    if (key == "simulator") manifest.simulator = number_in<uint32_t>(value);
    if (key == "matched") add_match(manifest, value);
    if (key == "searched") manifest.searched.emplace_back(value);
    if (key == "live") manifest.live = value;
    if (key == "exit_code") manifest.ending.code = number_in<int>(value);
    if (key == "exit_signal") manifest.ending.signal = number_in<int>(value);
    if (key == "whole") manifest.whole.push_back(whole_count_in(value));
    if (key == "whole_reach" && !manifest.whole.empty()) manifest.whole.back().reach = share_in(value);
    if (key == "interval") add_interval(manifest.intervals, value);
    if (key == "repeats") manifest.schedule.repeats = number_in<uint64_t>(value).value_or(1);
    if (key == "pass") manifest.schedule.passes.emplace_back(value);
    if (key == "finished") manifest.schedule.finished = number_in<uint64_t>(value).value_or(0);
    if (key == "stop") manifest.schedule.stop = value;
    if (key == "metric") manifest.metrics.emplace_back(value);
    if (key == "job") manifest.is_job = true;
    if (key == "rank") manifest.rank = parse_rank(value);
    if (key == "pid") manifest.pid = number_in<int32_t>(value);
    if (key == "warning") {
        const std::string_view kind = take_field(value, ' ');
        manifest.warnings.push_back({std::string(kind), std::string(value)});
    }
}

}  // namespace

std::string unescaped(std::string_view value) {
    std::string text;
    for (size_t i = 0; i < value.size(); ++i) {
        const bool escape = value[i] == '\\' && i + 1 < value.size();
        if (escape) ++i;
        text += escape && value[i] == 'n' ? '\n' : value[i];
    }
    return text;
}

Manifest parse_manifest(std::string_view text, const std::filesystem::path& file) {
    if (take_field(text, '\n') != kManifestSignature) {
        throw std::runtime_error(fmt::format("{} is not the manifest of a recording", file.string()));
    }
    Manifest manifest;
    std::set<std::string_view> warnings;  // every process may give the same one
    // A line without its newline may have lost the end of its value.
    while (text.find('\n') != std::string_view::npos) {
        std::string_view value = take_field(text, '\n');
        const std::string_view key = take_field(value, '=');
        if (key == "format" && number_in<uint32_t>(value) != layout::kFormat) {
            throw std::runtime_error(
                fmt::format("{} has format {:.20}, and this perfregion reads format {}: use the version that "
                            "recorded it",
                            file.string(), value, layout::kFormat));
        }
        if (key != "warning" || warnings.insert(value).second) set_entry(manifest, key, unescaped(value));
    }
    if (manifest.whole.empty()) manifest.intervals.clear();
    for (Interval& interval : manifest.intervals) interval.growth.resize(manifest.whole.size());
    if (!text.empty() || !manifest.run) {
        manifest.warnings.push_back({"damaged", fmt::format("{} is cut short or damaged", file.string())});
    }
    return manifest;
}

}  // namespace perfregion
