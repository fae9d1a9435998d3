// A perf event, and what the model makes of its attributes.
#pragma once
#include <linux/perf_event.h>
#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <vector>

#include "tests/steppmu/options.hpp"
#include "tests/steppmu/ring.hpp"

// The `type` of each core PMU, as in sysfs. Only a hybrid CPU has the second.
inline constexpr uint32_t kBigCore = PERF_TYPE_RAW;
inline constexpr uint32_t kSmallCore = 10;

inline int counters_of(uint32_t core, const Options& options) {
    return core == kSmallCore ? options.small_counters.value_or(options.counters) : options.counters;
}

inline Source raw_source(uint64_t config) {
    switch (config & 0xffff) {  // Intel's and AMD's codes
    case 0xc0: return Source::instructions;
    case 0x3c:
    case 0x76: return Source::cycles;
    case 0xc2:
    case 0xc4: return Source::branches;
    default: return Source::silent;
    }
}

// A generic event names its PMU in the upper half of `config`.
inline uint32_t core_of(const perf_event_attr& attr) {
    if (attr.type != PERF_TYPE_HARDWARE && attr.type != PERF_TYPE_HW_CACHE) return attr.type;
    return attr.config >> 32 ? attr.config >> 32 : kBigCore;
}

inline Source named_source(const perf_event_attr& attr, const Options& options) {
    const auto config = static_cast<uint32_t>(attr.config);
    const uint32_t core = core_of(attr);
    const bool exists = core == kBigCore || (core == kSmallCore && options.migrate_every);
    if (attr.type == PERF_TYPE_HARDWARE) {
        if (exists && config == PERF_COUNT_HW_INSTRUCTIONS) return Source::instructions;
        if (exists && config == PERF_COUNT_HW_CPU_CYCLES) return Source::cycles;
        if (exists && config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS) return Source::branches;
        if (exists && config == PERF_COUNT_HW_BRANCH_MISSES) return Source::branch_misses;
        return Source::missing;
    }
    if (attr.type == PERF_TYPE_HW_CACHE) {
        if (exists && config == (PERF_COUNT_HW_CACHE_OP_READ << 8)) return Source::loads;
        if (core == kBigCore && config == (PERF_COUNT_HW_CACHE_OP_WRITE << 8)) return Source::stores;
        if (exists && config == (PERF_COUNT_HW_CACHE_RESULT_MISS << 16)) return Source::load_misses;
        return Source::missing;
    }
    return exists ? raw_source(config) : Source::kernel;
}

inline Source source_of(const perf_event_attr& attr, const Options& options) {
    const Source source = named_source(attr, options);
    if (options.dead.contains(source)) return Source::silent;
    return source == Source::branch_misses || source == Source::load_misses ? Source::missing : source;
}

struct Event {
    perf_event_attr attr{};
    Source source = Source::kernel;
    pid_t thread = 0, process = 0;
    Event* leader = this;
    std::vector<Event*> members{this};  // of a leader: itself first
    bool enabled = false, in_error = false;
    uint64_t count = 0, time_enabled = 0, time_running = 0;

    int slot = -1;       // the counter that holds it
    int64_t offset = 0;  // count minus the sign-extended counter
    uint64_t page = 0;   // address of its user page
    uint32_t lock = 0;

    bool on_other_cpu = false;   // bound to one that the model does not run on
    std::shared_ptr<Ring> ring;  // of a sampled event, once it is mapped
    uint64_t sampled_up_to = 0;  // of `count`

    bool modelled() const { return source != Source::kernel; }
    bool wants_counter() const {
        return modelled() && enabled && leader->enabled && !leader->in_error && !on_other_cpu;
    }
};

// The errno with which Linux refuses a hardware event, or 0.
inline int refusal_of(const perf_event_attr& attr, const Event* leader, const Options& options) {
    if (source_of(attr, options) == Source::missing) return ENOENT;
    if (attr.precise_ip > 2) return EOPNOTSUPP;
    if (!leader) return 0;
    int size = 0;
    for (const Event* member : leader->members) {
        if (!member->modelled()) continue;
        if (core_of(member->attr) != core_of(attr)) return EINVAL;
        if (++size >= counters_of(core_of(attr), options)) return EINVAL;
    }
    return 0;
}
