#include "events/core_types.hpp"

#include "events/pmu.hpp"

namespace perfregion {
namespace {

// `cpus` is a list such as 0-3,8.
bool thread_may_run_on(std::string_view cpus) {
    uint64_t mask[64]{};
    if (sys::call(SYS_sched_getaffinity, 0, sizeof mask, mask) < 0) return true;
    while (!cpus.empty()) {
        std::string_view range = take_field(cpus, ',');
        const auto first = parse_unsigned(take_field(range, '-'));
        if (!first) continue;
        const uint64_t last = std::min<uint64_t>(parse_unsigned(range).value_or(*first), sizeof mask * 8 - 1);
        for (uint64_t cpu = *first; cpu <= last; ++cpu) {
            if ((mask[cpu / 64] >> cpu % 64 & 1) != 0) return true;
        }
    }
    return false;
}

}  // namespace

CoreTypes::CoreTypes() {
    for_each_core_pmu([&](const Pmu& pmu) {
        const Pmu::Value cpus = pmu.cpus();
        if (cpus.empty() || found_ == kMaxCoreTypes) return;
        pmus_[found_++] = pmu.type();
        if (!thread_may_run_on(cpus.view())) return;
        // In order of type, so that every process makes the same plan.
        std::swap(pmus_[reachable_], pmus_[found_ - 1]);
        for (uint32_t at = reachable_++; at > 0 && pmus_[at] < pmus_[at - 1]; --at) {
            std::swap(pmus_[at], pmus_[at - 1]);
        }
    });
    if (found_ < 2) found_ = 0;
    if (found_ == 0 || reachable_ == 0) reachable_ = found_;
}

CpuId CoreTypes::id_of(uint32_t index) const {
    if (found_ == 0) return cpu_id();
    CpuId id;
    for_each_core_pmu([&](const Pmu& pmu) {
        if (pmu.type() == pmus_[index]) id = core_id(pmu.name(), pmu.cpus().view());
    });
    return id;
}

std::optional<CounterSpec> CoreTypes::counter_on(uint32_t index, const CounterSpec& counter,
                                                 bool native) const {
    if (found_ == 0) return counter;
    CounterSpec result = counter;
    const uint32_t pmu = pmus_[index];
    if (counter.type == PERF_TYPE_HARDWARE || counter.type == PERF_TYPE_HW_CACHE) {
        result.config |= uint64_t{pmu} << 32;
        return result;
    }
    // On Intel the raw type is also the big cores' own; on Arm it names no core type.
    const bool names_a_pmu =
        counter.type != PERF_TYPE_RAW || std::count(pmus_, pmus_ + found_, counter.type) != 0;
    if (native && names_a_pmu && counter.type != pmu) return std::nullopt;
    result.type = pmu;
    return result;
}

std::optional<CounterSpec> CoreTypes::counter_on(uint32_t index, const WantedCounter& wanted) const {
    if (found_ == 0 || wanted.on_cores.empty()) return counter_on(index, wanted.counter, wanted.native);
    for (const CoreCodes::Code& code : wanted.on_cores.all()) {
        if (code.pmu == pmus_[index]) return counter_on(index, code.counter, true);
    }
    return std::nullopt;
}

}  // namespace perfregion
