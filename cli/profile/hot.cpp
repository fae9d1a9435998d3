#include "cli/profile/hot.hpp"

#include <set>
#include <string>

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

RankedSites largest_first(RankedSites sites) {
    std::ranges::stable_sort(sites, std::greater{}, &RankedSites::value_type::second);
    return sites;
}

}  // namespace

std::string_view interned(std::string_view text) {
    static std::set<std::string, std::less<>> texts;
    const auto found = texts.find(text);
    return found != texts.end() ? *found : *texts.emplace(text).first;
}

uint64_t Hot::total() const {
    uint64_t sum = 0;
    for (const auto& [site, count] : counts) add_to(sum, count);
    return sum;
}

const Hot* find_hot(const HotByEvent& all, std::string_view event) {
    const auto found = std::ranges::find(all, event, &Hot::event);
    return found == all.end() ? nullptr : &*found;
}

const Hot& part_of(const Hot& whole, const HotByEvent& all) {
    static std::map<std::pair<std::string_view, bool>, Hot> empty;
    const Hot* found = find_hot(all, whole.event);
    return found != nullptr
               ? *found
               : empty.try_emplace({whole.event, whole.is_exact}, Hot{whole.event, whole.is_exact})
                     .first->second;
}

Hot& hot_in(HotByEvent& all, std::string_view event, bool is_exact) {
    const auto found = std::ranges::find(all, event, &Hot::event);
    return found != all.end() ? *found : all.emplace_back(Hot{interned(event), is_exact});
}

void add(HotByEvent& sum, const HotByEvent& more) {
    for (const Hot& hot : more) {
        Hot& target = hot_in(sum, hot.event, hot.is_exact);
        target.period = std::max(target.period, hot.period);
        add_to(target.lost, hot.lost);
        add_to(target.ours, hot.ours);
        for (const auto& [site, count] : hot.counts) add_to(target.counts[site], count);
    }
}

void subtract(HotByEvent& all, const HotByEvent& earlier) {
    const auto take_off = [](uint64_t& count, uint64_t before) { count -= std::min(count, before); };
    for (Hot& hot : all) {
        const Hot* before = find_hot(earlier, hot.event);
        if (before == nullptr) continue;
        take_off(hot.lost, before->lost);
        take_off(hot.ours, before->ours);
        for (const auto& [site, count] : before->counts) take_off(hot.counts[site], count);
        std::erase_if(hot.counts, [](const auto& entry) { return entry.second == 0; });
    }
}

// A function's sites lie together.
RankedSites functions_of(const Hot& hot) {
    RankedSites functions;
    for (const auto& [site, count] : hot.counts) {
        if (functions.empty() || functions.back().first != site.of_function())
            functions.emplace_back(site.of_function(), 0);
        add_to(functions.back().second, count);
    }
    return largest_first(std::move(functions));
}

RankedSites lines_of(const Hot& hot) {
    RankedSites lines(hot.counts.begin(), hot.counts.end());
    std::erase_if(lines, [](const auto& entry) { return entry.first.line == 0; });
    return largest_first(std::move(lines));
}

}  // namespace perfregion
