// Hybrid Intel and big.LITTLE CPUs have a PMU for each type of core, and an event counts on one only.
#pragma once
#include <optional>

#include "events/cpu_model.hpp"
#include "events/event.hpp"

namespace perfregion {

// The core types that the calling thread may run on. A CPU that is not hybrid has one.
class CoreTypes {
public:
    CoreTypes();

    uint32_t size() const { return reachable_ == 0 ? 1 : reachable_; }
    // Whether the affinity mask leaves one out.
    bool is_confined() const { return reachable_ != found_; }

    CpuId id_of(uint32_t index) const;

    // The counter for a hardware event on one core type, unless it is another type's own.
    std::optional<CounterSpec> counter_on(uint32_t index, const CounterSpec& counter, bool native) const;
    std::optional<CounterSpec> counter_on(uint32_t index, const WantedCounter& wanted) const;

private:
    uint32_t pmus_[kMaxCoreTypes]{};  // the reachable ones first
    uint32_t reachable_ = 0;
    uint32_t found_ = 0;  // 0 unless hybrid
};

}  // namespace perfregion
