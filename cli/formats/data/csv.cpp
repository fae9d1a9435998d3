// The report for spreadsheets and data frames: a row for each region and event.
#include <fmt/format.h>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/formats.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/whole_process.hpp"

namespace perfregion {
namespace {

template <class Number>
std::string field(const std::optional<Number>& number) {
    return number ? fmt::format("{}", *number) : "";
}

std::string field(Amount amount) { return field(amount.optional()); }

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
    CsvWriter(const Report& report, Output& out)
        : report_(report),
          out_(out),
          has_parts_(report.breakdown.per_thread || report.breakdown.per_process) {}

    void write() {
        out_ << "name,path,calls,unfinished,ops,threads,event,status,coverage,value,raw,self,min,median,max,"
                "uncertainty,verdict,share";
        for (const Metric& metric : report_.metrics) out_ << "," << as_csv_field(metric.key);
        out_ << ",origin,skipped_calls" << (has_chains() ? ",callers" : "")
             << (has_intervals() ? ",start_ns,end_ns" : "");
        if (has_parts_) out_ << ",scope,process,process_name,thread,thread_name,imbalance";
        if (has_spread()) out_ << ",spread";
        if (report_.compares_ranks()) out_ << ",ranks,rank_min,rank_mean,rank_max,max_rank";
        if (has_place_columns()) out_ << ",rank,host" << (report_.recordings.empty() ? "" : ",recording");
        out_ << ",off_cpu_calls,off_cpu_ns,elapsed_ns,p99\n";

        std::vector<std::string> paths;  // of the region and of its ancestors
        for (const size_t index : report_.order) {
            const Report::Region& region = report_.regions[index];
            paths.resize(region.depth);
            paths.push_back((paths.empty() ? "" : paths.back() + '/') + path_step(region.name));
            if (region.figures.entered())
                write_region(as_csv_field(region.name) + "," + as_csv_field(paths.back()), region);
        }
        for (const Interval& interval : report_.run.intervals) write_interval(interval);
    }

private:
    bool has_chains() const {
        return !report_.chains.empty() && report_.breakdown.grouping == Grouping::chain;
    }
    bool has_spread() const { return report_.repeat > 1; }
    bool has_intervals() const { return !report_.run.intervals.empty(); }
    bool has_place_columns() const { return has_parts_ && has_places(report_); }

    std::string over_ranks_fields(const RankSpread* over) const {
        if (!report_.compares_ranks()) return "";
        if (over == nullptr) return ",,,,,";
        return fmt::format(",{},{},{},{},{}", over->ranks, over->min, over->mean(), over->max,
                           field(report_.ranks[over->max_owner].rank));
    }

    // Null for a row that is of no one process.
    std::string place_fields(const ProfiledProcess* process) const {
        if (!has_place_columns()) return "";
        if (process == nullptr) return report_.recordings.empty() ? ",," : ",,,";
        const recorded::Place& place = process->place;
        return fmt::format(",{},{}", field(place.rank), as_csv_field(place.host)) +
               (report_.recordings.empty() ? "" : "," + as_csv_field(report_.recordings[place.recording]));
    }

    void write_interval(const Interval& interval) {
        for (size_t i = 0; i < interval.growth.size(); ++i) {
            const WholeCount& whole = report_.run.whole[i];
            out_ << fmt::format(
                "(interval),(interval),,,,,{},{},,{},,,,,,,,{},process,{},{},{}{}{}{}{},,,,\n",
                as_csv_field(whole.event), name_of(status_in_interval(whole, interval.growth[i])),
                field(interval.growth[i]), std::string(report_.metrics.size(), ','), has_chains() ? "," : "",
                interval.start_nanoseconds, interval.end_nanoseconds, has_parts_ ? ",all,,,,," : "",
                has_spread() ? "," : "", over_ranks_fields(nullptr), place_fields(nullptr));
        }
    }

    void write_region(std::string_view names, const Report::Region& region) {
        write_rows(names, region, region.figures, "all,,,,", {}, nullptr);
        for (const Key key : {Key::process, Key::thread}) {
            const auto parts = region.parts_by(key);
            std::vector<std::string> imbalance;
            for (size_t event = 0; event < report_.events.size(); ++event)
                imbalance.push_back(field(imbalance_of(parts, event)));
            for (const auto& part : parts) {
                const ProfiledThread* thread = key == Key::thread ? &report_.threads[part.owner] : nullptr;
                const ProfiledProcess& process =
                    report_.processes[thread != nullptr ? thread->process : part.owner];
                const std::string ids = fmt::format("{},{}", process.pid, as_csv_field(process.name));
                const std::string owner = thread != nullptr ? fmt::format("thread,{},{},{}", ids, thread->tid,
                                                                          as_csv_field(thread->name))
                                                            : fmt::format("process,{},,", ids);
                write_rows(names, region, part.figures, owner, imbalance, &process);
            }
        }
    }

    void write_rows(std::string_view names, const Report::Region& region, const Figures& figures,
                    std::string_view owner, std::span<const std::string> imbalance,
                    const ProfiledProcess* process) {
        std::string shared;  // by the rows of all events
        for (const std::optional<MetricValue>& metric : figures.metrics)
            shared += metric ? fmt::format(",{}", metric->value) : ",";
        shared += fmt::format(",{},{}", region.origin_name(), figures.skipped_calls);
        if (has_chains()) shared += ",";
        if (region.chain) shared += as_csv_field(text_of(report_.chains[*region.chain], true));
        if (has_intervals()) shared += ",,";
        const std::string place = place_fields(process);
        const std::string off_cpu =
            figures.off_cpu ? fmt::format(",{},{}", figures.off_cpu->calls, figures.off_cpu->nanoseconds)
                            : ",,";
        for (size_t event = 0; event < figures.counts.size(); ++event) {
            const Count& count = figures.counts[event];
            out_ << names
                 << fmt::format(",{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}", figures.calls,
                                figures.unfinished, figures.ops, field(figures.threads),
                                as_csv_field(report_.events[event].name), name_of(count.status),
                                count.coverage, field(count.value), field(count.raw), field(count.self),
                                field(count.min), field(count.median), field(count.max),
                                field(count.uncertainty), count.verdict ? name_of(*count.verdict) : "",
                                field(count.share))
                 << shared;
            if (has_parts_) out_ << "," << owner << "," << (imbalance.empty() ? "" : imbalance[event]);
            if (has_spread()) out_ << "," << field(count.spread());
            out_ << over_ranks_fields(process == nullptr ? region.over_ranks.count(event) : nullptr) << place
                 << off_cpu << "," << field(figures.elapsed) << "," << field(count.p99) << "\n";
        }
    }

    const Report& report_;
    Output& out_;
    bool has_parts_;
};

}  // namespace

void write_csv(const Report& report, Output& out) { CsvWriter(report, out).write(); }

}  // namespace perfregion
