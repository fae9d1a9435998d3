#include "tests/fuzz/targets.hpp"

#include <cmath>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>

#include "cli/formats/diff/formats.hpp"
#include "cli/formats/formats.hpp"
#include "cli/profile/aggregator.hpp"
#include "cli/recording/hot.hpp"
#include "cli/recording/process_parser.hpp"
#include "cli/report/diff/gates.hpp"
#include "cli/report/expression.hpp"
#include "cli/report/saved/saved_file.hpp"
#include "events/event.hpp"

namespace perfregion::fuzz {
namespace {

void require(bool promise, const char* what) {
    if (!promise) throw std::logic_error(what);
}

template <class Subject>
std::string written(void (*write)(const Subject&, Output&), const Subject& subject) {
    std::string text;
    Output out([&](std::string_view piece) { text += piece; });
    write(subject, out);
    out.flush();
    require(text.find('\x1b') == std::string::npos, "an escape sequence reached the output");
    return text;
}

// The parser gets a block of the exact size, so that a sanitizer sees any read past its end.
ParsedProcess parse_aligned(std::string_view bytes) {
    constexpr std::align_val_t kAligned{layout::kAlignment};
    const auto release = [](char* block) { operator delete(block, kAligned); };
    const std::unique_ptr<char, decltype(release)> copy(
        static_cast<char*>(operator new(bytes.size(), kAligned)));
    bytes.copy(copy.get(), bytes.size());
    return parse_process({copy.get(), bytes.size()}, false);
}

}  // namespace

void recording(std::string_view bytes) {
    Aggregator aggregator({.per_thread = true, .per_process = true});
    Manifest manifest;
    if (ParsedProcess parsed = parse_aligned(bytes); parsed.process) {
        for (recorded::Module& module : parsed.process->modules) module.path.clear();  // open no file
        for (const uint32_t rank : {0, 1}) {
            parsed.process->place = {0, rank, parsed.process->name};
            aggregator.add(*parsed.process);
        }
    } else if (HotByProcess hot; parse_hot_file(bytes, hot) || !hot.empty()) {
        for (auto& [process, all] : hot) {
            // No file is opened.
            for (recorded::HotCounts& counts : all)
                counts.modules = std::make_shared<std::vector<recorded::Module>>(counts.modules->size());
            aggregator.add_hot(all);
        }
    } else {
        try {
            manifest = parse_manifest(bytes, "manifest");
        } catch (const std::runtime_error&) {
            return;
        }
    }
    const Report report = report_of(std::move(aggregator).finish(std::move(manifest), {}));
    for (const Format& format : kFormats) {
        if (format.name == "perfetto" && !report.has_series) continue;  // it refuses those
        if ((format.name == "folded" || format.name == "callgrind") && report.hot.empty()) continue;
        const std::string text = written(format.write, report);
        if (format.name == "json") saved::parse_report(text, "its own report");
    }
}

void saved_report(std::string_view bytes) {
    diff::Both<Report> reports;
    try {
        reports.fill(saved::parse_report(saved::decoded(std::string(bytes)), "report"));
    } catch (const std::runtime_error&) {
        return;
    }
    const diff::Comparison itself = diff::compare_reports(reports, diff::Per::op);
    require(diff::judge(itself, {"time", 0}).result != diff::GateResult::failed,
            "a report regressed on itself");

    // Each region then has the next one's figures, so that there are changes to describe.
    std::vector<Report::Region>& regions = reports[1].regions;
    for (size_t i = 1; i < regions.size(); ++i) std::swap(regions[i - 1].figures, regions[i].figures);
    diff::Result shifted{diff::compare_reports(reports, diff::Per::op), {}};
    shifted.judgements.push_back(diff::judge(shifted.comparison, {"time", 1}));
    for (const diff::Format& format : diff::kFormats) written(format.write, shifted);
}

void events(std::string_view bytes) {
    for (std::string_view list = bytes; !list.empty();) {
        const size_t size = list.size();
        Event event;
        if (parse_event(take_event_name(list), event).empty())
            require(!event.canonical.empty() && !event.canonical.overflowed(),
                    "an event lacks a whole canonical name");
        require(list.size() < size, "the list does not end");
    }
}

void metrics(std::string_view bytes) try {
    const Expression expression = parse_metric(bytes).expression;
    for (const double input : {0.0, 3.0, 0x1p64}) {
        const std::vector<double> values(expression.names.size(), input);
        require(std::isfinite(expression.value(values).value_or(0)), "a metric is not finite");
    }
} catch (const ExpressionError& error) {
    require(*error.what() != 0, "a refusal gives no reason");
}

}  // namespace perfregion::fuzz
