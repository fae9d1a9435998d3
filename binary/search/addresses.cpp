#include "binary/search/addresses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "binary/names/demangle.hpp"
#include "binary/names/quoted.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

std::optional<Function> nearest_function(const Object& object, uint64_t address) {
    constexpr uint64_t kWidestGap = 4096;
    const auto distance = [address](uint64_t other) {
        return std::max(address, other) - std::min(address, other);
    };
    std::optional<uint64_t> in_code;
    for (const Range& range : object.executable_ranges()) {
        if (range.size == 0) continue;
        const uint64_t nearest = std::clamp(address, range.address, range.end() - 1);
        if (!in_code || distance(nearest) < distance(*in_code)) in_code = nearest;
    }
    for (uint64_t gap = 0; in_code && gap < kWidestGap; ++gap) {
        if (auto after = object.function_at(*in_code + gap)) return after;
        if (auto before = object.function_at(*in_code - gap)) return before;
    }
    return std::nullopt;
}

}  // namespace

std::string name_of_address(const Object& object, uint64_t address) {
    const std::string real_path = object.file().real_path();
    return fmt::format("{:#x}@{}", address, real_path.empty() ? object.file_name() : file_name_of(real_path));
}

std::string library_suffix(const Object& object) {
    const size_t extension = object.file_name().find(".so");
    if (!object.file().interpreter().empty() && extension == std::string_view::npos) return "";
    return fmt::format("@{}", object.file_name().substr(0, extension));
}

bool has_address_in(const Pattern& pattern, const Object& object) {
    if (!pattern.address()) return false;
    return pattern.library().empty() ? object.is_program() : pattern.admits(object.path());
}

std::optional<Function> function_starting_at(const Object& object, uint64_t address) {
    const std::optional<Function> function = object.function_at(address);
    return function && function->address == address ? function : std::nullopt;
}

std::string advice_on_address(const Object& object, uint64_t address) {
    const std::optional<Function> around = object.function_at(address);
    const std::optional<Function> nearest = around ? around : nearest_function(object, address);
    if (!nearest) return fmt::format("{} has neither a symbol nor unwind rules near it", object.file_name());
    std::string name = name_of_address(object, nearest->address);
    if (!nearest->symbols.empty())
        name += ", " + function_in_message(Demangled(nearest->symbols[0].name()).name);
    if (around) return "it lies inside the one at " + name;
    return fmt::format("give an address as objdump numbers the file; the nearest is {}", name);
}

}  // namespace perfregion::binary
