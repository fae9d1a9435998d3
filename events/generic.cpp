#include "events/generic.hpp"

#include <span>

#include "common/base/strings.hpp"
#include "events/cpu_model.hpp"

namespace perfregion {
namespace {

using layout::Nature;

// Spellings are separated by spaces, and the first is the primary one.
using Spellings = std::string_view;

struct Named {
    Spellings names;
    uint32_t type;
    uint32_t config;
    Nature nature;
    std::string_view description;
};

constexpr Named kNamed[] = {
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, Nature::retired, "Instructions retired"},
    {"cycles cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, Nature::cycles, "Core clock cycles"},
    {"branches branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, Nature::retired,
     "Branches retired"},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, Nature::other,
     "Branches mispredicted"},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, Nature::other,
     "Accesses to a cache that the vendor chose"},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, Nature::other,
     "Misses of a cache that the vendor chose"},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, Nature::cycles, "Bus clock cycles"},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, Nature::cycles,
     "Cycles at the CPU's nominal frequency"},
    {"stalled-cycles-frontend idle-cycles-frontend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, Nature::cycles,
     "Cycles stalled in the front end, as the kernel defines them"},
    {"stalled-cycles-backend idle-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
     Nature::cycles, "Cycles stalled in the back end, as the kernel defines them"},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, Nature::duration, "Nanoseconds on a CPU"},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, Nature::duration,
     "Nanoseconds on a CPU, by that CPU's timer"},
    {"page-faults faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, Nature::kernel, "Page faults"},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, Nature::kernel,
     "Page faults served from memory"},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, Nature::kernel,
     "Page faults that waited for I/O"},
    {"context-switches cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, Nature::kernel,
     "Times the thread left its CPU"},
    {"cpu-migrations migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, Nature::kernel,
     "Moves to another CPU"},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, Nature::kernel,
     "Unaligned accesses that the kernel fixed up"},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, Nature::kernel,
     "Instructions that the kernel emulated"},
    {"cgroup-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES, Nature::kernel,
     "Context switches to another cgroup"},
};

// Indexed by the kernel's numbers. perf also takes L2 for LLC, which on most CPUs is another cache.
constexpr Spellings kCaches[] = {
    "L1-dcache l1-d l1d L1-data", "L1-icache l1-i l1i L1-instruction", "LLC", "dTLB d-tlb Data-TLB",
    "iTLB i-tlb Instruction-TLB", "branch branches bpu btb bpc",       "node"};
constexpr std::string_view kCacheDescriptions[] = {
    "L1 data cache",   "L1 instruction cache", "Last-level cache", "Data TLB",
    "Instruction TLB", "Branch predictor",     "Local NUMA node"};
constexpr Spellings kOperations[] = {"load loads read", "store stores write",
                                     "prefetch prefetches speculative-read speculative-load"};
constexpr Spellings kResults[] = {"refs reference ops access", "misses miss"};

constexpr uint64_t cache_config(uint64_t cache, uint64_t operation, uint64_t result) {
    return cache | operation << 8 | result << 16;
}

std::string_view primary(Spellings names) { return take_field(names, ' '); }

// Removes one of the words, and the dash after it, from the front of `rest`. Gives its index.
std::optional<size_t> take_word(std::string_view& rest, std::span<const Spellings> words) {
    for (size_t index = 0; index < words.size(); ++index) {
        for (Spellings names = words[index]; !names.empty();) {
            const std::string_view word = take_field(names, ' ');
            const std::string_view after = after_chars(rest, word.size());
            const bool ends_here = after.empty() || (after.size() > 1 && after.front() == '-');
            if (!ends_here || !equal_ignoring_case(first_chars(rest, word.size()), word)) continue;
            rest = after_chars(after, 1);
            return index;
        }
    }
    return std::nullopt;
}

std::optional<uint64_t> parse_cache(std::string_view name) {
    const auto cache = take_word(name, kCaches);
    if (!cache || name.empty()) return std::nullopt;
    auto operation = take_word(name, kOperations);
    const auto result = take_word(name, kResults);
    if (!operation) operation = take_word(name, kOperations);
    if (!name.empty()) return std::nullopt;
    return cache_config(*cache, operation.value_or(0), result.value_or(0));
}

EventName cache_name(uint64_t config) {
    const uint64_t cache = config & 0xff;
    const uint64_t operation = config >> 8 & 0xff;
    if (cache >= std::size(kCaches) || operation >= std::size(kOperations)) return {};
    Spellings verbs = kOperations[operation];
    const std::string_view singular = take_field(verbs, ' ');
    if (config >> 16 != 0) return EventName(primary(kCaches[cache]), '-', singular, "-misses");
    return EventName(primary(kCaches[cache]), '-', primary(verbs));
}

std::optional<uint64_t> parse_raw(std::string_view name) {
    if (name.empty() || lower_case(name.front()) != 'r') return std::nullopt;
    return parse_unsigned(after_chars(name, equal_ignoring_case(first_chars(name, 3), "r0x") ? 3 : 1), 16);
}

EventName raw_name(uint64_t config) {
    EventName name('r');
    for (uint64_t place = 0x1000; place > 1 && config < place; place >>= 4) name.append('0');
    return name.append(Hex{config});
}

// The raw codes that mean the same on all of a vendor's CPUs.
struct VendorCodes {
    std::string_view vendor;   // how a CpuId starts
    std::string_view retired;  // hexadecimal numbers
    std::string_view cycles;
};

constexpr VendorCodes kVendorCodes[] = {
    {"GenuineIntel-", "c0 c4", "3c"},
    {"AuthenticAMD-", "c0 c2 c4", "76"},
    {"HygonGenuine-", "c0 c2 c4", "76"},
    {"Arm-", "6 7 8 21", "11 23 24"},
};

bool has_code(std::string_view codes, uint64_t config) {
    while (!codes.empty()) {
        if (parse_unsigned(take_field(codes, ' '), 16) == config) return true;
    }
    return false;
}

Nature raw_nature(uint64_t config) {
    const CpuId id = cpu_id();
    for (const VendorCodes& codes : kVendorCodes) {
        if (!id.view().starts_with(codes.vendor)) continue;
        if (has_code(codes.retired, config)) return Nature::retired;
        if (has_code(codes.cycles, config)) return Nature::cycles;
    }
    return Nature::other;
}

const Named* find_named(const CounterSpec& counter) {
    for (const Named& named : kNamed) {
        if (named.type == counter.type && named.config == counter.config) return &named;
    }
    return nullptr;
}

}  // namespace

bool encode_generic(std::string_view name, CounterSpec& counter) {
    const auto encode = [&](uint32_t type, std::optional<uint64_t> config) {
        if (!config) return false;
        counter.type = type;
        counter.config = *config;
        return true;
    };
    for (const Named& named : kNamed) {
        std::string_view rest = name;
        if (take_word(rest, {&named.names, 1}) && rest.empty()) return encode(named.type, named.config);
    }
    return encode(PERF_TYPE_HW_CACHE, parse_cache(name)) || encode(PERF_TYPE_RAW, parse_raw(name));
}

EventName generic_name_of(const CounterSpec& counter) {
    if (counter.type == PERF_TYPE_HW_CACHE) return cache_name(counter.config);
    if (counter.type == PERF_TYPE_RAW) return raw_name(counter.config);
    const Named* named = find_named(counter);
    return named != nullptr ? EventName(primary(named->names)) : EventName();
}

Nature nature_of(const CounterSpec& counter) {
    if (const Named* named = find_named(counter)) return named->nature;
    if (counter.type != PERF_TYPE_HW_CACHE) {
        return is_software(counter) ? Nature::other : raw_nature(counter.config);
    }
    switch (counter.config) {
    case cache_config(PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_OP_READ, 0):
    case cache_config(PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_OP_WRITE, 0): return Nature::retired;
    default: return Nature::other;
    }
}

void for_each_generic_name(NameVisitor visit, bool aliases) {
    for (const Named& named : kNamed) {
        for (Spellings names = aliases ? named.names : primary(named.names); !names.empty();) {
            visit(take_field(names, ' '), named.description);
        }
    }
    for (size_t cache = 0; cache < std::size(kCaches); ++cache) {
        for (size_t operation = 0; operation < std::size(kOperations); ++operation) {
            for (size_t result = 0; result < std::size(kResults); ++result) {
                const EventName description(kCacheDescriptions[cache], ": ", primary(kOperations[operation]),
                                            result == 0 ? " accesses" : " misses");
                visit(cache_name(cache_config(cache, operation, result)).view(), description.view());
            }
        }
    }
}

}  // namespace perfregion
