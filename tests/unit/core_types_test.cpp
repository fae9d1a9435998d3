#include "events/core_types.hpp"

#include <cstdlib>

#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

using namespace perfregion;

namespace {

struct Sysfs : Scratch {
    Sysfs() {
        setenv(variable::kSysfs, path.c_str(), 1);
        write("software/type", "1\n");
    }
    ~Sysfs() { unsetenv(variable::kSysfs); }

    void add(const std::string& pmu, int type, const std::string& cpus) const {
        write(pmu + "/type", std::to_string(type) + '\n');
        write(pmu + "/cpus", cpus + '\n');
    }
};

constexpr CounterSpec kInstructions{1, 0, 0, PERF_TYPE_HARDWARE, 0, false, true};
constexpr CounterSpec kRaw{0xc0, 0, 0, PERF_TYPE_RAW, 0, false, true};

}  // namespace

TEST_CASE_METHOD(Sysfs, "one core PMU leaves encodings alone") {
    add("armv8_pmuv3", 8, "0-4095");
    const CoreTypes cores;
    CHECK(cores.size() == 1);
    CHECK_FALSE(cores.is_confined());
    CHECK(cores.counter_on(0, kInstructions, false)->config == 1);
}

TEST_CASE_METHOD(Sysfs, "a hybrid CPU names the PMU in each encoding") {
    add("cpu_atom", 10, "0-4095");
    add("cpu_core", 4, "4095,0-4094");
    const CoreTypes cores;
    REQUIRE(cores.size() == 2);
    CHECK(cores.counter_on(0, kInstructions, false)->config == 0x400000001);
    CHECK(cores.counter_on(1, kInstructions, false)->config == 0xa00000001);
    CHECK(cores.counter_on(1, kRaw, false)->type == 10);
    CHECK(cores.counter_on(0, kRaw, true));
    CHECK_FALSE(cores.counter_on(1, kRaw, true));
}

TEST_CASE_METHOD(Sysfs, "a core type outside the affinity mask is left out") {
    add("cpu_atom", 10, "0-4094");
    add("cpu_core", 4, "4095");
    const CoreTypes cores;
    REQUIRE(cores.size() == 1);
    CHECK(cores.is_confined());
    CHECK(cores.counter_on(0, kInstructions, false)->config == 0xa00000001);
    CHECK_FALSE(cores.counter_on(0, kRaw, true));
}
