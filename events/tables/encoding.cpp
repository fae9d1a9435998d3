#include "events/tables/encoding.hpp"

#include "events/cpu_model.hpp"
#include "events/pmu_terms.hpp"

namespace perfregion::tables {
namespace {

// Those of recent kernels are not among them, since an older kernel would drop their bits in silence.
constexpr std::pair<std::string_view, std::string_view> kUsualX86Formats[] = {
    {"umask", "config:8-15"},     {"edge", "config:18"},          {"any", "config:21"},
    {"inv", "config:23"},         {"cmask", "config:24-31"},      {"ldlat", "config1:0-15"},
    {"frontend", "config1:0-23"}, {"offcore_rsp", "config1:0-63"}};

// For a machine whose sysfs describes no core PMU.
std::string_view usual_format(std::string_view field, const Core& core) {
    if (core.is_arm()) return field == "event" ? "config:0-15" : "";
    if (field == "event") return is_intel(CpuId(core.cpu)) ? "config:0-7" : "config:0-7,32-35";
    for (const auto& [known, format] : kUsualX86Formats) {
        if (known == field) return format;
    }
    return {};
}

Pmu::Value format_of(std::string_view field, const Core& core) {
    if (field == "config") return Pmu::Value("config:0-63");
    if (!core.is_described) return Pmu::Value(usual_format(field, core));
    return Pmu(open_pmu_folder(), core.pmu).field(field);
}

}  // namespace

Problem encode(const Entry& entry, const Core& core, CounterSpec& counter) {
    if (!entry.refusal.empty()) return Problem(entry.refusal, "; give its code as cpu/event=..,umask=../");
    if (entry.is_for_one_core_type && entry.unit.empty() && core.is_of_a_hybrid()) {
        return Problem(
            "its file does not say which type of core it is for; name the folder that has "
            "intel/perfmon's mapfile.csv");
    }
    counter.type = core.type;
    for (const auto& [field, value] : entry.terms) {
        const Pmu::Value format = format_of(field, core);
        if (!format.empty() && set_field(field, format.view(), value, counter).empty()) continue;
        return Problem("it needs ", field, "=0x", Hex{value}, ", for which the kernel describes ",
                       format.empty() ? "no field" : "too few bits", " on the PMU ", in_quotes(core.pmu),
                       "; check that the tables are this CPU's, or use a newer kernel");
    }
    return {};
}

}  // namespace perfregion::tables
