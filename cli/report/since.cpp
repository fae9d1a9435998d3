#include "cli/report/since.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "cli/profile/warnings.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/subtraction.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {
namespace {

class Subtractor {
public:
    Subtractor(Profile& profile, const saved::Report& earlier) : profile_(profile), earlier_(earlier) {
        for (const saved::Region& region : earlier.regions)
            by_path_[{region.path, region.origin}].push_back(&region);
    }

    void run() {
        check_run();
        subtract_sums();
        subtract_regions();
        drop_idle(profile_.sums, profile_.sums_order);
        drop_idle(profile_.regions, profile_.tree_order);
        profile_.program.reset();  // threads' totals are written only as they end
        std::vector<Interval>& intervals = profile_.run.intervals;
        intervals.erase(intervals.begin(), intervals.begin() + static_cast<ptrdiff_t>(std::min(
                                                                   intervals.size(), earlier_.intervals)));
        profile_.since = earlier_.source;
        subtract_marker_cost(profile_, earlier_);
        restate_cost_warnings(profile_);
    }

private:
    using Entries = std::deque<const saved::Region*>;

    [[noreturn]] void refuse(std::string_view why) const {
        throw std::runtime_error(fmt::format("--since: {} {}", earlier_.source, why));
    }

    void check_run() const {
        constexpr std::string_view kFix =
            "save one with `perfregion report --format json` while this one runs";
        if (earlier_.run.empty()) refuse(fmt::format("does not say which run it is of; {}", kFix));
        if (!profile_.run.run || earlier_.run != fmt::format("{:x}", *profile_.run.run))
            refuse(fmt::format("is a report of another run; {}, or compare two runs with `perfregion diff`",
                               kFix));
        if (profile_.repeat > 1 || profile_.passes > 1)
            refuse("is of several runs: record without --repeat and --passes");
        if (earlier_.is_since || earlier_.is_selection)
            refuse("holds only a part of the run; save it without --since, --filter and --top");
        if ((profile_.has_series || profile_.breakdown.per_process || profile_.breakdown.per_thread) &&
            ranks_share_a_pid())
            refuse(
                "knows processes by their ids, which repeat among these ranks; leave out --series, "
                "--per-process and --per-thread");
    }

    bool ranks_share_a_pid() const {
        std::map<int32_t, std::optional<uint32_t>> ranks;
        return std::ranges::any_of(profile_.processes, [&](const ProfiledProcess& process) {
            return ranks.try_emplace(process.pid, process.place.rank).first->second != process.place.rank;
        });
    }

    Entries& entries_of(const std::vector<Region>& regions, size_t index) {
        saved::Path path(regions[index].depth + 1);
        for (std::optional<size_t> at = index; at; at = regions[*at].parent)
            path[regions[*at].depth] = as_utf8(profile_.names[regions[*at].name]);
        return by_path_[{std::move(path), std::string(origin_of(regions[index]))}];
    }

    saved::Places places_of(std::optional<size_t> index) const {
        saved::Places places;
        if (!index) return places;
        const CallChain& chain = profile_.chains[*index];
        if (chain.site) places.emplace_back(as_utf8(chain.site->module), chain.site->offset);
        for (const Frame& frame : chain.callers) places.emplace_back(as_utf8(frame.module), frame.offset);
        return places;
    }

    void subtract(Tally& tally, const saved::Figures& figures) const {
        if (figures.calls > static_cast<double>(tally.calls)) refuse_as_later();
        subtract_figures(tally, figures, profile_.events);
    }

    [[noreturn]] void refuse_as_later() const {
        refuse("has calls that the recording lacks: the recording is damaged, or an earlier copy");
    }

    void subtract_parts(std::vector<Part>& parts, const std::optional<saved::Parts>& earlier,
                        bool of_threads) const {
        if (parts.empty()) return;
        if (!earlier)
            refuse(of_threads ? "was saved without --per-thread" : "was saved without --per-process");
        for (Part& part : parts) {
            const size_t process = of_threads ? profile_.threads[part.owner].process : part.owner;
            const auto found = earlier->find(
                {profile_.processes[process].pid, of_threads ? profile_.threads[part.owner].tid : 0});
            if (found != earlier->end()) subtract(part.tally, found->second);
        }
    }

    void subtract_entry(Region& region, const saved::Region& entry) const {
        subtract(region.tally, entry.figures);
        subtract_parts(region.per_thread, entry.per_thread, true);
        subtract_parts(region.per_process, entry.per_process, false);
        if (profile_.has_series) subtract_series(profile_, region, entry);
    }

    void subtract_sums() {
        for (const size_t index : profile_.sums_order) {
            Region& sum = profile_.sums[index];
            for (const saved::Region* entry : entries_of(profile_.sums, index)) {
                subtract_entry(sum, *entry);
                for (auto& [chain, tally] : sum.per_chain) {
                    if (places_of(chain) == entry->chain) subtract(tally, entry->figures);
                }
            }
            std::erase_if(sum.per_chain, [](const auto& entry) { return !entry.second.entered(); });
        }
    }

    // Regions that differ only in their parents' callers are told apart by their order.
    void subtract_regions() {
        for (const size_t index : profile_.tree_order) {
            Region& region = profile_.regions[index];
            Entries& entries = entries_of(profile_.regions, index);
            const auto entry = std::ranges::find(entries, places_of(region.chain), &saved::Region::chain);
            if (entry == entries.end() || !region.tally.entered()) continue;
            subtract_entry(region, **entry);
            entries.erase(entry);
        }
        for (const auto& [path, unmatched] : by_path_) {
            if (std::ranges::any_of(unmatched, [](const auto* entry) { return entry->figures.calls != 0; }))
                refuse_as_later();
        }
    }

    static void drop_idle(std::vector<Region>& regions, std::vector<size_t>& order) {
        const auto idle = [](const Part& part) { return !part.tally.entered(); };
        std::vector<bool> shown(regions.size());
        for (size_t i = regions.size(); i-- > 0;) {
            std::erase_if(regions[i].per_thread, idle);
            std::erase_if(regions[i].per_process, idle);
            shown[i] = shown[i] || regions[i].tally.entered();
            if (const auto parent = regions[i].parent; parent && shown[i]) shown[*parent] = true;
        }
        std::erase_if(order, [&](size_t index) { return !shown[index]; });
    }

    Profile& profile_;
    const saved::Report& earlier_;
    std::map<std::pair<saved::Path, std::string>, Entries> by_path_;  // and origin
};

}  // namespace

void subtract_earlier(Profile& profile, const saved::Report& earlier) { Subtractor(profile, earlier).run(); }

}  // namespace perfregion
