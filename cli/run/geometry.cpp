#include "cli/run/geometry.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <map>
#include <optional>

#include "cli/run/launch.hpp"
#include "common/base/strings.hpp"
#include "common/values/lists.hpp"
#include "common/values/numbers.hpp"

namespace perfregion {
namespace {

constexpr uint64_t kLargestCache = 2 * kGibibyte;
constexpr uint64_t kMostWays = 64;

[[noreturn]] void refuse(std::string_view what, std::string_view why) {
    throw LaunchError(kLauncherFailed,
                      fmt::format("--cache: {} {}; write for example --cache host, or --cache "
                                  "l1=48K:12,l2=2M:16,llc=32M:16,line=64",
                                  in_quotes(what).view(), why));
}

uint64_t taken_from(std::string_view item, std::optional<uint64_t> value, const Problem& problem) {
    if (!value)
        throw LaunchError(kLauncherFailed,
                          fmt::format("--cache: in {}, {}", in_quotes(item).view(), problem.view()));
    return *value;
}

// 0 if it is not a size.
uint64_t size_in_sysfs(std::string_view text) {
    Problem ignored;
    return parse_size(text, 1, {0, kLargestCache}, ignored).value_or(0);
}

// Never in G, since recordings are compared by this text.
std::string size_text(uint64_t bytes) {
    if (bytes % kMebibyte == 0) return fmt::format("{}M", bytes / kMebibyte);
    return bytes % kKibibyte == 0 ? fmt::format("{}K", bytes / kKibibyte) : fmt::format("{}", bytes);
}

void take_from_host(Geometry& geometry) {
    bool found = false;
    for (int index = 0;; ++index) {
        const auto value = [&](const char* name) {
            std::string word;
            std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/{}", index, name)) >> word;
            return word;
        };
        const std::string level = value("level");
        if (level.empty()) break;
        const CacheSize size{size_in_sysfs(value("size")), size_in_sysfs(value("ways_of_associativity"))};
        if (size.bytes == 0 || size.ways == 0) continue;
        found = true;
        if (level == "1") (value("type") == "Instruction" ? geometry.l1i : geometry.l1d) = size;
        if (level == "2") geometry.l2 = size;
        if (level != "1") geometry.llc = size;
        if (const uint64_t line = size_in_sysfs(value("coherency_line_size")); line != 0 && level == "1")
            geometry.line = line;
    }
    if (!found) refuse("host", "cannot be had, since this machine does not describe its caches");
}

void change(Geometry& geometry, std::string_view item) {
    std::string_view value = item;
    std::string key(trimmed(take_field(value, '=')));
    for (char& c : key) c = lower_case(c);
    if (key == "host" && value.empty()) return take_from_host(geometry);

    const std::map<std::string, CacheSize*> caches{
        {"l1", &geometry.l1d},  {"l1d", &geometry.l1d}, {"l1i", &geometry.l1i}, {"l2", &geometry.l2},
        {"llc", &geometry.llc}, {"l3", &geometry.llc},  {"tlb", &geometry.dtlb}};
    if (key != "line" && !caches.contains(key))
        refuse(item, "is none of host, l1, l1i, l2, llc, tlb and line");
    Problem problem;
    const uint64_t size =
        taken_from(item, parse_size(take_field(value, ':'), 1, {1, kLargestCache}, problem), problem);
    if (key == "line") {
        if (!std::has_single_bit(size) || size < 8 || size > 4096)
            refuse(item, "needs a power of two from 8 to 4096");
        geometry.line = size;
        return;
    }
    CacheSize& cache = *caches.at(key);
    cache.bytes = size;
    if (!value.empty()) cache.ways = taken_from(item, parse_count(value, {1, kMostWays}, problem), problem);
    if (cache.ways > kMostWays) refuse(item, "needs 1 to 64 ways");
    if (key == "tlb" && size > 65536) refuse(item, "has more than 65536 entries");
}

}  // namespace

Geometry parse_geometry(std::string_view text) {
    Geometry geometry;
    for_each_item(text, [&](std::string_view item) { change(geometry, item); });
    for (const CacheSize* cache :
         {&geometry.l1d, &geometry.l1i, &geometry.l2, &geometry.llc, &geometry.dtlb}) {
        if (cache->bytes % (cache->ways * (cache == &geometry.dtlb ? 1 : geometry.line)) == 0) continue;
        refuse(text, fmt::format("leaves {} that is not a whole number of sets of {} ways",
                                 size_text(cache->bytes), cache->ways));
    }
    return geometry;
}

std::string to_string(const Geometry& geometry) {
    const auto text = [](const CacheSize& cache) {
        return fmt::format("{}:{}", size_text(cache.bytes), cache.ways);
    };
    return fmt::format("l1={},l1i={},l2={},llc={},tlb={}:{},line={}", text(geometry.l1d), text(geometry.l1i),
                       text(geometry.l2), text(geometry.llc), geometry.dtlb.bytes, geometry.dtlb.ways,
                       geometry.line);
}

}  // namespace perfregion
