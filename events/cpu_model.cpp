#include "events/cpu_model.hpp"

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

std::string_view cpuinfo_value(std::string_view text, std::string_view key) {
    while (!text.empty()) {
        std::string_view line = take_field(text, '\n');
        if (trimmed(take_field(line, ':')) == key) return trimmed(line);
    }
    return {};
}

// perf writes one after the model.
std::string_view without_stepping(std::string_view id) {
    return std::ranges::count(id, '-') > 2 ? first_chars(id, id.rfind('-')) : id;
}

}  // namespace

CpuId cpu_id(std::string_view cpus) {
    if (const std::string_view chosen = trimmed(environment_value(variable::kCpu)); !chosen.empty())
        return CpuId(chosen);
    char buffer[256];
    const std::string_view first = first_chars(cpus, cpus.find_first_of(",-"));
    const Text<128> path("/sys/devices/system/cpu/cpu", first.empty() ? "0" : first,
                         "/regs/identification/midr_el1");
    if (const auto midr =
            parse_unsigned(after_chars(trimmed(read_small_file(path.c_str(), buffer)), 2), 16)) {
        return CpuId("Arm-", *midr >> 24 & 0xff, '-', Hex{*midr >> 4 & 0xfff}, "-r", *midr >> 20 & 0xf, 'p',
                     *midr & 0xf);
    }
    const std::string_view info = read_small_file("/proc/cpuinfo", buffer);
    const auto model = parse_unsigned(cpuinfo_value(info, "model"));
    if (!model) return CpuId("unknown");
    return CpuId(cpuinfo_value(info, "vendor_id"), '-', cpuinfo_value(info, "cpu family"), '-', Hex{*model});
}

CpuId core_id(std::string_view pmu, std::string_view cpus) {
    CpuId id = cpu_id(cpus);
    if (pmu.starts_with("cpu_") && pmu != "cpu_core") id = CpuId(without_stepping(id.view()), '-', pmu);
    return id;
}

Vendors vendor_of(std::string_view cpu) {
    const auto has = [&](std::string_view word) { return cpu.find(word) != std::string_view::npos; };
    if (has("Intel")) return vendor::kIntel;
    if (has("AMD") || has("Hygon")) return vendor::kAmd;
    return cpu.starts_with("Arm") ? vendor::kArm : vendor::kOther;
}

}  // namespace perfregion
