// From JSON to a saved::Report. Unknown keys are ignored, and null is the same as absent.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "cli/report/saved/saved_file.hpp"

namespace perfregion::saved {
namespace {

using Json = nlohmann::json;

constexpr double kNewestFormat = 1;
constexpr size_t kDeepest = 64;
constexpr size_t kMostEvents = 1024;
constexpr double kLargestNumber = 0x1p64;
constexpr const char* kHowToSave = "save one with `perfregion report --format json > FILE`";

// Completes a sentence that starts with the source's name.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Builds the document to a bounded depth. A region's series can be most of a report, so all that is kept of
// it is each thread's number of calls, in the form of `per_thread`.
class DocumentBuilder {
public:
    explicit DocumentBuilder(Json& root) : slot_(&root) {}

    bool null() { return add(nullptr); }
    bool boolean(bool value) { return add(value); }
    bool number_integer(int64_t value) { return add(value); }
    bool number_unsigned(uint64_t value) {
        if (id_ != nullptr) *std::exchange(id_, nullptr) = value;
        return add(value);
    }
    bool number_float(double value, const std::string&) { return add(value); }
    bool string(const std::string& value) { return add(value); }
    static bool binary(const Json::binary_t&) { return false; }
    bool start_object(size_t) { return open(Json::value_t::object); }
    bool start_array(size_t) { return open(Json::value_t::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        id_ = nullptr;
        slot_ = nullptr;
        if (open_.back() == nullptr) {
            if (open_.size() == kInCall && name == "process") id_ = &owner_.first;
            if (open_.size() == kInCall && name == "thread") id_ = &owner_.second;
            return true;
        }
        if (open_.back()->contains(name))
            throw Refusal(fmt::format("has the key \"{}\" twice in one object", name));
        (open_.size() == kInRegion && name == "series" ? series_ : slot_) = &(*open_.back())[name];
        return true;
    }

    static bool parse_error(size_t, const std::string&, const Json::exception& error) {
        std::string_view why = error.what();
        why.remove_prefix(why.find("] ") + 2);
        throw Refusal(fmt::format("is not a JSON report ({}); {}",
                                  why.substr(0, std::min<size_t>(why.find("; last read"), 200)), kHowToSave));
    }

private:
    static constexpr size_t kInRegion = 3;
    static constexpr size_t kInCall = 5;

    Json* next_slot() {
        if (open_.empty()) return slot_;
        if (open_.back() == nullptr) return nullptr;
        return open_.back()->is_array() ? &open_.back()->emplace_back() : slot_;
    }
    bool add(const auto& value) {
        if (Json* slot = next_slot()) *slot = value;
        return true;
    }
    bool open(Json::value_t type) {
        if (open_.size() == kDeepest)
            throw Refusal(fmt::format("is not a report: it nests more than {} deep", kDeepest));
        Json* slot = next_slot();
        if (slot != nullptr) *slot = Json(type);
        open_.push_back(slot);
        return true;
    }
    bool close() {
        const bool in_series = open_.back() == nullptr;
        if (in_series && open_.size() == kInCall) ++calls_[owner_];
        open_.pop_back();
        if (in_series && open_.size() == kInRegion) {
            for (const auto& [owner, calls] : std::exchange(calls_, {}))
                series_->push_back({{"process", owner.first}, {"thread", owner.second}, {"calls", calls}});
            if (series_->is_null()) *series_ = Json::array();
        }
        return true;
    }

    std::vector<Json*> open_;  // null within a series
    Json* slot_;
    Json* series_ = nullptr;
    std::pair<uint64_t, uint64_t> owner_;  // of the call being read
    uint64_t* id_ = nullptr;               // the half of it that comes next
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> calls_;
};

// A value that may be absent, and where it is in the document.
class Field {
public:
    Field(const Json* value, std::string place) : value_(value), place_(std::move(place)) {
        if (value != nullptr && value->is_null()) value_ = nullptr;
    }
    explicit operator bool() const { return value_ != nullptr; }

    Field operator[](const std::string& key) const {
        expect(&Json::is_object, "an object");
        return {value_ != nullptr && value_->contains(key) ? &value_->at(key) : nullptr, place_ + "." + key};
    }
    const Field& required() const {
        if (value_ == nullptr) throw Refusal(fmt::format("lacks {}; {}", place_, kHowToSave));
        return *this;
    }
    std::vector<Field> items() const {
        std::vector<Field> fields;
        if (!expect(&Json::is_array, "a list")) return fields;
        for (const Json& item : *value_)
            fields.emplace_back(&item, fmt::format("{}[{}]", place_, fields.size()));
        return fields;
    }
    std::vector<std::string> keys() const {
        std::vector<std::string> names;
        if (!expect(&Json::is_object, "an object")) return names;
        for (auto member = value_->begin(); member != value_->end(); ++member) names.push_back(member.key());
        return names;
    }
    std::string text() const { return expect(&Json::is_string, "text") ? value_->get<std::string>() : ""; }
    std::string spelling() const {
        return value_ == nullptr ? "" : value_->is_string() ? text() : value_->dump();
    }
    bool is_true() const { return expect(&Json::is_boolean, "true or false") && value_->get<bool>(); }
    std::optional<double> number() const {
        return expect(&Json::is_number, "a number") ? std::optional(value_->get<double>()) : std::nullopt;
    }
    std::optional<double> amount() const {
        const std::optional<double> value = number();
        if (value && (*value < 0 || *value > kLargestNumber)) refuse("from 0 to 2^64");
        return value;
    }
    int64_t whole() const { return static_cast<int64_t>(std::clamp(number().value_or(0), -0x1p62, 0x1p62)); }

private:
    [[noreturn]] void refuse(const char* wanted) const {
        throw Refusal(
            fmt::format("is damaged: {} should be {}", place_.empty() ? "the whole" : place_, wanted));
    }
    bool expect(bool (Json::*is_right)() const noexcept, const char* wanted) const {
        if (value_ != nullptr && !(value_->*is_right)()) refuse(wanted);
        return value_ != nullptr;
    }

    const Json* value_;
    std::string place_;
};

Count count_in(const Field& field) {
    Count count;
    count.value = field["value"].amount();
    if (!count.value && !field["status"]) return count;
    count.status = field["status"] ? field["status"].text() : "measured";
    count.coverage = std::min(1.0, field["coverage"].amount().value_or(count.value ? 1 : 0));
    count.raw = field["raw"].amount();
    count.self = field["self"].amount();
    count.uncertainty = field["uncertainty"].amount().value_or(0);
    for (const Field& run : field["runs"].items()) {
        if (const auto value = run.amount()) count.runs.push_back(*value);
    }
    return count;
}

std::optional<CallsAndTime> calls_and_time_in(const Field& field) {
    const std::optional<double> calls = field["calls"].amount();
    const std::optional<double> nanoseconds = field["ns"].amount();
    if (!calls || !nanoseconds) return std::nullopt;
    return CallsAndTime{*calls, *nanoseconds};
}

Figures figures_in(const Field& field) {
    Figures figures;
    figures.calls = field["calls"].amount().value_or(0);
    figures.skipped_calls = field["skipped_calls"].amount().value_or(0);
    figures.ops = field["ops"].amount().value_or(figures.calls);
    figures.off_cpu = calls_and_time_in(field["off_cpu"]);
    const Field counts = field["counts"];
    for (const std::string& event : counts.keys()) figures.counts[event] = count_in(counts[event]);
    const Field metrics = field["metrics"];
    for (const std::string& key : metrics.keys()) {
        if (const auto value = metrics[key].number()) figures.metrics[key] = *value;
    }
    return figures;
}

std::optional<Parts> parts_in(const Field& field) {
    if (!field) return std::nullopt;
    Parts parts;
    for (const Field& part : field.items())
        add_figures(parts[{part["process"].whole(), part["thread"].whole()}], figures_in(part));
    return parts;
}

Region region_in(const Field& field) {
    Region region;
    for (const Field& step : field["path"].items()) region.path.push_back(step.required().text());
    if (region.path.empty()) region.path.push_back(field["name"].required().text());
    region.origin = field["origin"] ? field["origin"].text() : "marker";
    std::vector<Field> frames = field["callers"].items();
    if (field["site"]) frames.insert(frames.begin(), field["site"]);
    for (const Field& frame : frames)
        region.chain.emplace_back(frame["module"].text(), frame["offset"].whole());
    field["calls"].required();
    region.figures = figures_in(field);
    region.per_thread = parts_in(field["per_thread"]);
    region.per_process = parts_in(field["per_process"]);
    region.series = parts_in(field["series"]);
    return region;
}

// The events are those listed, and any others that a region has counts for.
void add_event(Report& report, Event event) {
    if (std::ranges::find(report.events, event.name, &Event::name) != report.events.end()) return;
    if (report.events.size() == kMostEvents) throw Refusal(fmt::format("has over {} events", kMostEvents));
    if (event.canonical.empty()) event.canonical = event.name;
    report.events.push_back(std::move(event));
}

void read_run(const Field& root, Report& report) {
    report.run = root["run"].text();
    for (const Field& word : root["command"].items()) report.command.push_back(word.text());
    report.cpu = root["host"]["cpu"].text();
    report.mode = root["mode"].text();
    report.cache = root["cache"].spelling();
    report.repeat = std::max<int64_t>(1, root["repeat"].whole());
    report.running = root["running"].is_true();
    report.failed = root["exit"]["code"].whole() != 0 || root["exit"]["signal"];
    report.is_since = static_cast<bool>(root["since"]);
    report.is_selection = root["hidden_regions"].whole() != 0;
    report.intervals = root["intervals"].items().size();
    report.marker_cost = calls_and_time_in(root["marker_cost"]);
    if (root["program"]) report.program = figures_in(root["program"]);
    for (const Field& warning : root["warnings"].items())
        report.warnings.emplace_back(warning["kind"].text(), warning["message"].text());
}

}  // namespace

Report parse_report(std::string_view text, const std::string& source) try {
    Json document;
    DocumentBuilder builder(document);
    Json::sax_parse(text, &builder);
    const Field root(&document, "");
    if (const double format = root["format"].amount().value_or(1); format > kNewestFormat) {
        throw Refusal(
            fmt::format("has format {}, and this perfregion reads format {}: use a newer perfregion", format,
                        kNewestFormat));
    }
    if (root["old"] && root["new"]) throw Refusal(fmt::format("is a diff, not a report; {}", kHowToSave));

    Report report;
    report.source = source;
    read_run(root, report);
    for (const Field& event : root["events"].items())
        add_event(report,
                  {event["name"].required().text(), event["canonical"].text(), event["reason"].text()});
    for (const Field& region : root["regions"].required().items()) {
        report.regions.push_back(region_in(region));
        for (const auto& entry : report.regions.back().figures.counts)
            add_event(report, {entry.first, "", ""});
    }
    return report;
} catch (const Refusal& refusal) {
    throw std::runtime_error(source + " " + refusal.what());
}

}  // namespace perfregion::saved
