// What sets the regions of one origin apart. Code asks for a trait, so that a new origin is a new row.
#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "common/recording/layout.hpp"

namespace perfregion::layout {

struct OriginTraits {
    Origin origin;
    // Patched code begins and ends its calls. Nobody can pair them wrongly, and a call's place is its caller.
    bool is_hooked = false;
    // A call has ended once its frame is gone, and its operations are known as it begins.
    bool ends_with_frame = false;
    // So its last call stays unfinished, and it overlaps the regions around it, with nothing amiss.
    bool ends_at_next_begin = false;
    std::string_view name;    // in reports
    std::string_view prefix;  // of its regions' names
};

inline constexpr std::array kOriginTraits{
    OriginTraits{.origin = Origin::marker, .name = "marker", .prefix = ""},
    OriginTraits{.origin = Origin::function,
                 .is_hooked = true,
                 .ends_with_frame = true,
                 .name = "function",
                 .prefix = ""},
    OriginTraits{.origin = Origin::lap,
                 .is_hooked = true,
                 .ends_at_next_begin = true,
                 .name = "lap",
                 .prefix = "lap:"},
    OriginTraits{.origin = Origin::loop,
                 .is_hooked = true,
                 .ends_with_frame = true,
                 .name = "loop",
                 .prefix = "loop:"},
};
inline constexpr uint32_t kOrigins = kOriginTraits.size();

constexpr uint32_t index_of(Origin origin) { return static_cast<uint32_t>(origin); }

[[gnu::always_inline]] constexpr const OriginTraits& traits_of(Origin origin) {
    return kOriginTraits[index_of(origin)];
}

static_assert(
    [] {
        for (uint32_t row = 0; row < kOrigins; ++row) {
            if (index_of(kOriginTraits[row].origin) != row) return false;
        }
        return true;
    }(),
    "the rows are in the order of Origin");

}  // namespace perfregion::layout
