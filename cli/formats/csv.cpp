// The report for spreadsheets and data frames: a row for each region and event.
#include <fmt/core.h>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/path_text.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/render.hpp"
#include "cli/profile/ranks.hpp"
#include "cli/profile/whole_process.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {
namespace {

template <class Number>
std::string field(const std::optional<Number>& number) {
    return number ? fmt::format("{}", *number) : "";
}

std::string path_step(std::string_view name) {
    std::string step;
    for (const char byte : name) {
        if (byte == '/' || byte == '\\') step += '\\';
        step += byte;
    }
    return step;
}

class CsvWriter {
public:
    CsvWriter(const Profile& profile, Output& out)
        : profile_(profile),
          out_(out),
          metrics_(metrics_of(profile)),
          has_parts_(profile.breakdown.per_thread || profile.breakdown.per_process) {}

    void write() {
        out_ << "name,path,calls,unfinished,ops,threads,event,status,coverage,value,raw,self,min,median,max,"
                "uncertainty,verdict,share";
        for (const Metric& metric : metrics_) out_ << "," << as_csv_field(metric.key);
        out_ << ",origin,skipped_calls" << (has_chains() ? ",callers" : "")
             << (has_intervals() ? ",start_ns,end_ns" : "");
        if (has_parts_) out_ << ",scope,process,process_name,thread,thread_name,imbalance";
        if (has_spread()) out_ << ",spread";
        if (compares_ranks(profile_)) out_ << ",ranks,rank_min,rank_mean,rank_max,max_rank";
        if (has_place_columns()) out_ << ",rank,host" << (profile_.recordings.empty() ? "" : ",recording");
        out_ << ",off_cpu_calls,off_cpu_ns\n";

        PathText paths('/');
        for (const size_t index : profile_.tree_order) {
            const Region& region = profile_.regions[index];
            const std::string& name = profile_.names[region.name];
            const std::string& path = paths.enter(region.depth, path_step(name));
            if (region.tally.entered()) write_region(as_csv_field(name) + "," + as_csv_field(path), region);
        }
        for (const Interval& interval : profile_.run.intervals) write_interval(interval);
    }

private:
    bool has_chains() const { return !profile_.chains.empty(); }
    bool has_spread() const { return profile_.repeat > 1; }
    bool has_intervals() const { return !profile_.run.intervals.empty(); }
    bool has_place_columns() const { return has_parts_ && has_places(profile_); }

    std::string over_ranks_fields(const std::optional<OverRanks>& over) const {
        if (!compares_ranks(profile_)) return "";
        if (!over) return ",,,,,";
        return fmt::format(",{},{},{},{},{}", over->ranks, over->min, over->mean, over->max,
                           field(profile_.ranks[over->max_owner].rank));
    }

    // Null for a row that is of no one process.
    std::string place_fields(const ProfiledProcess* process) const {
        if (!has_place_columns()) return "";
        if (process == nullptr) return profile_.recordings.empty() ? ",," : ",,,";
        const recorded::Place& place = process->place;
        return fmt::format(",{},{}", field(place.rank), as_csv_field(place.host)) +
               (profile_.recordings.empty() ? "" : "," + as_csv_field(profile_.recordings[place.recording]));
    }

    void write_interval(const Interval& interval) {
        for (size_t i = 0; i < interval.growth.size(); ++i) {
            const WholeCount& whole = profile_.run.whole[i];
            out_ << fmt::format(
                "(interval),(interval),,,,,{},{},,{},,,,,,,,{},process,{},{},{}{}{}{}{},,\n",
                as_csv_field(whole.event), name_of(status_in_interval(whole, interval.growth[i])),
                field(interval.growth[i]), std::string(metrics_.size(), ','), has_chains() ? "," : "",
                interval.start_nanoseconds, interval.end_nanoseconds, has_parts_ ? ",all,,,,," : "",
                has_spread() ? "," : "", over_ranks_fields({}), place_fields(nullptr));
        }
    }

    void write_region(std::string_view names, const Region& region) {
        write_rows(names, region, region.tally, "all,,,,", {}, nullptr);
        const std::vector<std::string> process_imbalance = imbalances(region.per_process);
        for (const Part& part : region.per_process) {
            write_rows(names, region, part.tally, fmt::format("process,{},,", process_fields(part.owner)),
                       process_imbalance, &profile_.processes[part.owner]);
        }
        const std::vector<std::string> thread_imbalance = imbalances(region.per_thread);
        for (const Part& part : region.per_thread) {
            const ProfiledThread& thread = profile_.threads[part.owner];
            write_rows(names, region, part.tally,
                       fmt::format("thread,{},{},{}", process_fields(thread.process), thread.tid,
                                   as_csv_field(thread.name)),
                       thread_imbalance, &profile_.processes[thread.process]);
        }
    }

    std::string process_fields(size_t index) const {
        return fmt::format("{},{}", profile_.processes[index].pid,
                           as_csv_field(profile_.processes[index].name));
    }

    std::vector<std::string> imbalances(std::span<const Part> parts) const {
        std::vector<std::string> fields(parts.empty() ? 0 : profile_.events.size());
        for (size_t event = 0; event < fields.size(); ++event)
            fields[event] = field(imbalance_of(profile_, parts, event));
        return fields;
    }

    void write_rows(std::string_view names, const Region& region, const Tally& tally, std::string_view owner,
                    std::span<const std::string> imbalance, const ProfiledProcess* process) {
        const std::vector<Count> counts = counts_of(profile_, tally);
        std::string shared;  // by the rows of all events
        for (const Metric& metric : metrics_) {
            const auto result = evaluate(metric, counts);
            shared += result ? fmt::format(",{}", result->value) : ",";
        }
        shared += fmt::format(",{},{}", origin_of(region), tally.skipped_calls);
        if (has_chains()) shared += ",";
        if (region.chain) shared += as_csv_field(text_of(profile_.chains[*region.chain], true));
        if (has_intervals()) shared += ",,";
        const std::string place = place_fields(process);
        const std::string off_cpu =
            tally.off_cpu ? fmt::format(",{},{}", tally.off_cpu->calls, tally.off_cpu->nanoseconds) : ",,";
        for (size_t event = 0; event < counts.size(); ++event) {
            const Count& count = counts[event];
            out_ << names
                 << fmt::format(",{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}", tally.calls,
                                tally.unfinished, tally.ops, field(threads_of(tally)),
                                as_csv_field(profile_.events[event].name), name_of(count.status),
                                count.coverage, field(count.value), field(count.raw), field(count.self),
                                field(count.min), field(count.median), field(count.max),
                                field(count.uncertainty), count.verdict ? name_of(*count.verdict) : "",
                                field(count.share))
                 << shared;
            if (has_parts_) out_ << "," << owner << "," << (imbalance.empty() ? "" : imbalance[event]);
            if (has_spread()) out_ << "," << field(count.spread);
            out_ << over_ranks_fields(process == nullptr ? count_over_ranks(profile_, region, event)
                                                         : std::nullopt)
                 << place << off_cpu << "\n";
        }
    }

    const Profile& profile_;
    Output& out_;
    std::vector<Metric> metrics_;
    bool has_parts_;
};

}  // namespace

void render_csv(const Profile& profile, Output& out) { CsvWriter(profile, out).write(); }

}  // namespace perfregion
