#include "events/cpu_model.hpp"

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

struct ModelList {
    Designs design;
    std::string_view family;
    std::string_view models;  // hexadecimal numbers and ranges
};

// The first match counts. Alder and Raptor Lake's big cores have the events of Sapphire Rapids.
constexpr ModelList kModelLists[] = {
    {design::kHaswell, "GenuineIntel-6", "3c 3f 45 46"},
    {design::kBroadwell, "GenuineIntel-6", "3d 47 4f 56"},
    {design::kSkylake, "GenuineIntel-6", "4e 55 5e 8e 9e a5 a6"},
    {design::kIceLake, "GenuineIntel-6", "6a 6c 7d 7e 8c 8d a7"},
    {design::kGoldenCove, "GenuineIntel-6", "8f 97 9a b7 ba bf cf"},
    {design::kZen1, "AuthenticAMD-23", "0-2f 50-5f"},
    {design::kZen2, "AuthenticAMD-23", "30-4f 60-7f 90-af"},
    {design::kZen3, "AuthenticAMD-25", "0-f 20-5f"},
    {design::kZen4, "AuthenticAMD-25", "10-1f 60-af"},
    {design::kNeoverseSve, "Arm-65", "d40 d49"},
};

std::string_view cpuinfo_value(std::string_view text, std::string_view key) {
    while (!text.empty()) {
        std::string_view line = take_field(text, '\n');
        if (trimmed(take_field(line, ':')) == key) return trimmed(line);
    }
    return {};
}

}  // namespace

CpuId cpu_id(std::string_view cpus) {
    if (const std::string_view chosen = environment_value(variable::kCpu); !chosen.empty())
        return CpuId(chosen);
    char buffer[256];
    const std::string_view first = first_chars(cpus, cpus.find_first_of(",-"));
    const Text<128> path("/sys/devices/system/cpu/cpu", first.empty() ? "0" : first,
                         "/regs/identification/midr_el1");
    if (const auto midr =
            parse_unsigned(after_chars(trimmed(read_small_file(path.c_str(), buffer)), 2), 16)) {
        return CpuId("Arm-", *midr >> 24 & 0xff, '-', Hex{*midr >> 4 & 0xfff});
    }
    const std::string_view info = read_small_file("/proc/cpuinfo", buffer);
    const auto model = parse_unsigned(cpuinfo_value(info, "model"));
    if (!model) return CpuId("unknown");
    return CpuId(cpuinfo_value(info, "vendor_id"), '-', cpuinfo_value(info, "cpu family"), '-', Hex{*model});
}

Designs design_of(const CpuId& id, std::string_view pmu) {
    // A hybrid's small cores have the model number of its big ones.
    if (pmu.starts_with("cpu_") && pmu != "cpu_core") return 0;
    const std::string_view family = first_chars(id.view(), id.view().rfind('-'));
    const auto model = parse_unsigned(after_chars(id.view(), family.size() + 1), 16);
    for (const ModelList& list : kModelLists) {
        if (!model || list.family != family) continue;
        for (std::string_view models = list.models; !models.empty();) {
            std::string_view range = take_field(models, ' ');
            const uint64_t first = parse_unsigned(take_field(range, '-'), 16).value_or(0);
            if (first <= *model && *model <= parse_unsigned(range, 16).value_or(first)) return list.design;
        }
    }
    return 0;
}

}  // namespace perfregion
