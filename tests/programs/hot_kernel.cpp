// hot_kernel READS: "io" computes in two lambdas, for the same time in every run, and then reads READS
// megabytes.
#include <fcntl.h>
#include <perfregion.h>
#include <unistd.h>

#include <cstdlib>

static volatile unsigned sink;
static char buffer[1 << 20];

int main(int, char** argv) {
    const int zero = open("/dev/zero", O_RDONLY);
    const auto first = [](long rounds) {
        for (long i = 0; i < rounds; ++i) sink = sink * 31 + 7;
    };
    const auto second = [](long rounds) {
        for (long i = 0; i < rounds; ++i) sink = sink * 33 + 5;
    };
    region_begin("io");
    first(10'000'000);
    second(10'000'000);
    for (long left = std::atol(argv[1]); left > 0; --left) {
        if (read(zero, buffer, sizeof buffer) < 0) return 1;
    }
    region_end("io");
}
