#include "cli/profile/ranks.hpp"

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

// `value_of` gives a part's figure, if it has one.
template <class ValueOf>
std::optional<OverRanks> spread_over_ranks(const Profile& profile, const Region& region, ValueOf value_of) {
    OverRanks over;
    double sum = 0;
    const auto add = [&](size_t owner, uint64_t value, size_t ranks) {
        if (over.ranks == 0 || std::pair(value, owner) < std::pair(over.min, over.min_owner))
            over.min = value, over.min_owner = owner;
        if (over.ranks == 0 || value > over.max) over.max = value, over.max_owner = owner;
        sum += static_cast<double>(value);
        over.ranks += ranks;
    };
    size_t first_absent = 0;
    for (const RankPart& part : region.per_rank) {
        if (part.owner == first_absent) ++first_absent;
        if (const std::optional<uint64_t> value = value_of(part)) add(part.owner, *value, 1);
    }
    if (over.ranks == 0) return std::nullopt;
    if (region.per_rank.size() < profile.ranks.size())
        add(first_absent, 0, profile.ranks.size() - region.per_rank.size());
    if (over.ranks < profile.ranks.size()) over.status = Status::partial;
    over.mean = sum / static_cast<double>(over.ranks);
    return over;
}

}  // namespace

void add_to_rank(std::vector<RankPart>& parts, size_t rank, const Tally& tally) {
    if (!tally.entered()) return;
    if (parts.empty() || parts.back().owner != rank) parts.push_back({rank});
    RankPart& part = parts.back();
    add_to(part.calls, tally.calls);
    add_to(part.outer_calls, tally.outer_calls);
    part.events.resize(std::max(part.events.size(), tally.events.size()));
    for (size_t i = 0; i < tally.events.size(); ++i) {
        const EventTally& event = tally.events[i];
        RankPart::Reading& reading = part.events[i];
        add_to(reading.net, event.net);
        if (!event.gaps.core_type) add_to(reading.whole_calls, event.calls);
        reading.scaled = reading.scaled || event.gaps.scaled;
    }
}

std::optional<OverRanks> calls_over_ranks(const Profile& profile, const Region& region) {
    return spread_over_ranks(profile, region, [](const RankPart& part) { return std::optional(part.calls); });
}

std::optional<OverRanks> count_over_ranks(const Profile& profile, const Region& region, size_t event) {
    if (!profile.events[event].available) return std::nullopt;
    Status status = profile.mode == layout::Mode::simulate ? Status::simulated : Status::measured;
    auto over = spread_over_ranks(profile, region, [&](const RankPart& part) -> std::optional<uint64_t> {
        if (part.outer_calls == 0 || event >= part.events.size()) return std::nullopt;
        const RankPart::Reading& reading = part.events[event];
        if (reading.whole_calls < part.outer_calls) return std::nullopt;
        if (reading.scaled) status = Status::estimated;
        return at_least_zero(reading.net);
    });
    if (over) over->status = std::max(over->status, status);
    return over;
}

}  // namespace perfregion
