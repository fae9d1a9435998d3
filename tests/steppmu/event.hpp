// A perf event, and what the model makes of its attributes.
#pragma once
#include <linux/perf_event.h>
#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <vector>

#include "tests/steppmu/counters.hpp"
#include "tests/steppmu/options.hpp"
#include "tests/steppmu/ring.hpp"

// The `type` of each core PMU, as in sysfs. Only a hybrid CPU has the second.
inline constexpr uint32_t kBigCore = PERF_TYPE_RAW;
inline constexpr uint32_t kSmallCore = 10;

inline const Design& design_of(uint32_t core, const Options& options) {
    return core == kSmallCore ? options.cpu.small : options.cpu.big;
}

inline bool is_generic(const perf_event_attr& attr) {
    return attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
}

// A generic event names its PMU in the upper half of `config`.
inline uint32_t core_of(const perf_event_attr& attr) {
    if (!is_generic(attr)) return attr.type;
    return attr.config >> 32 ? attr.config >> 32 : kBigCore;
}

inline Meaning meaning_of(const perf_event_attr& attr, const Options& options) {
    const uint32_t core = core_of(attr);
    const bool exists = core == kBigCore || (core == kSmallCore && options.migrate_every);
    if (!exists) return {0, is_generic(attr) ? Source::missing : Source::kernel};
    const Design& design = design_of(core, options);
    const Meaning meaning = is_generic(attr)
                                ? design.meaning_of_generic(attr.type, static_cast<uint32_t>(attr.config))
                                : design.meaning_of(attr.config & design.code_bits);
    return options.dead.contains(meaning.source) ? Meaning{meaning.code, Source::silent} : meaning;
}

struct Event {
    perf_event_attr attr{};
    Meaning meaning;
    pid_t thread = 0, process = 0;
    Event* leader = this;
    std::vector<Event*> members{this};  // of a leader: itself first
    bool enabled = false, in_error = false;
    bool logged = false;  // with its group as that is now
    uint64_t count = 0, time_enabled = 0, time_running = 0;

    int slot = -1;       // the counter that holds it, as rdpmc numbers them
    int64_t offset = 0;  // count minus the sign-extended counter
    uint64_t page = 0;   // address of its user page
    uint32_t lock = 0;

    bool on_other_cpu = false;   // bound to one that the model does not run on
    std::shared_ptr<Ring> ring;  // of a sampled event, once it is mapped
    uint64_t sampled_up_to = 0;  // of `count`

    bool modelled() const { return meaning.source != Source::kernel; }
    bool wants_counter() const {
        return modelled() && enabled && leader->enabled && !leader->in_error && !on_other_cpu;
    }
};

// The errno with which Linux refuses a hardware event, or 0.
inline int refusal_of(const perf_event_attr& attr, const Event* leader, const Options& options) {
    const Meaning meaning = meaning_of(attr, options);
    if (meaning.source == Source::missing) return ENOENT;
    if (attr.precise_ip > 2) return EOPNOTSUPP;
    if (!leader) return 0;
    std::vector<uint64_t> codes{meaning.code};
    for (const Event* member : leader->members) {
        if (!member->modelled()) continue;
        if (core_of(member->attr) != core_of(attr)) return EINVAL;
        codes.push_back(member->meaning.code);
    }
    return assign_counters(design_of(core_of(attr), options), codes) ? 0 : EINVAL;
}
