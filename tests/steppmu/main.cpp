// steppmu: runs an x86-64 program on a modelled PMU. See README.md.
#include <sched.h>
#include <sys/resource.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string_view>

#include "tests/steppmu/stepper.hpp"

namespace {

constexpr int kOwnFailure = 125;

[[noreturn]] void usage() {
    std::fputs(
        "usage: steppmu [--counters N] [--stolen N] [--no-rdpmc] [--trap-rdpmc] [--rotate-every N]\n"
        "               [--switch-every N] [--hybrid N] [--signal-every N] [--miscount-every N]\n"
        "               [--small-counters N] [--dead EVENT]... [--log FILE] [--step-all]\n"
        "               -- COMMAND...\n",
        stderr);
    std::exit(kOwnFailure);
}

[[noreturn]] void fail(const char* what) {
    std::perror(what);
    std::exit(kOwnFailure);
}

uint64_t number(const char* text) {
    if (!text) usage();
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text, text + std::strlen(text), value);
    if (error != std::errc{} || *end) usage();
    return value;
}

Source event(const char* name) {
    static const std::map<std::string_view, Source> sources = {
        {"instructions", Source::instructions},
        {"cycles", Source::cycles},
        {"branches", Source::branches},
        {"loads", Source::loads},
        {"L1-dcache-loads", Source::loads},
        {"stores", Source::stores},
        {"L1-dcache-stores", Source::stores},
        {"branch-misses", Source::branch_misses},
        {"L1-dcache-load-misses", Source::load_misses}};
    if (!name || !sources.contains(name)) usage();
    return sources.at(name);
}

int counter_count(const char* text) {
    const uint64_t count = number(text);
    if (count > kFirstFixed) usage();
    return static_cast<int>(count);
}

const char* writable_file(const char* path) {
    if (!path) usage();
    if (!std::ofstream(path)) fail(path);
    return path;
}

const char* cpu_name() {
    for (const char* variable : {"STEPPMU_CPU", "PERFREGION_CPU"}) {
        if (const char* name = std::getenv(variable)) return name;
    }
    return "plain";
}

// It has misses only to be dead, and its small cores lack stores.
Cpu plain_cpu(const std::set<Source>& dead) {
    using namespace designs;
    Design small = plain();
    if (dead.contains(branch_misses)) small.generics.push_back(hardware(PERF_COUNT_HW_BRANCH_MISSES, 0xc5));
    if (dead.contains(load_misses)) small.generics.push_back(read_misses(kL1d, 0x0151));
    Design big = small;
    big.generics.push_back(writes(kL1d, 0x82d0));
    return {big, small};
}

// The plain model has as many counters as it is given. A real design can only lose some.
void set_counters(Design& design, std::optional<int> count) {
    if (!count) return;
    design.general = design.width == 0 ? *count : std::min(design.general, *count);
    design.most_events = *count;
}

// Returns the command.
char** parse(char** arg, Options& options) {
    std::optional<int> counters, small_counters;
    for (; *arg && std::string_view(*arg) != "--"; ++arg) {
        const std::string_view flag = *arg;
        if (flag == "--no-rdpmc")
            options.rdpmc = false;
        else if (flag == "--trap-rdpmc")
            options.trap_rdpmc = true;
        else if (flag == "--step-all")
            options.interpret = false;
        else if (flag == "--counters")
            counters = counter_count(*++arg);
        else if (flag == "--small-counters")
            small_counters = counter_count(*++arg);
        else if (flag == "--log")
            options.log = writable_file(*++arg);
        else if (flag == "--dead")
            options.dead.insert(event(*++arg));
        else if (flag == "--stolen")
            options.stolen = counter_count(*++arg);
        else if (flag == "--rotate-every")
            options.rotate_every = number(*++arg);
        else if (flag == "--switch-every")
            options.switch_every = number(*++arg);
        else if (flag == "--hybrid")
            options.migrate_every = number(*++arg);
        else if (flag == "--signal-every")
            options.signal_every = number(*++arg);
        else if (flag == "--miscount-every")
            options.miscount_every = number(*++arg);
        else
            usage();
    }
    if (!*arg || !arg[1] || !options.rotate_every) usage();
    options.cpu = cpu_named(cpu_name()).value_or(plain_cpu(options.dead));
    set_counters(options.cpu.big, counters);
    set_counters(options.cpu.small, small_counters ? small_counters : counters);
    return arg + 1;
}

// Tracer and tracee take turns, which is several times faster on one core than across two.
void stay_on_this_core() {
    cpu_set_t one_core{};
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);
}

pid_t start_traced(char** command) {
    int attached[2];
    if (pipe2(attached, O_CLOEXEC) != 0) fail("steppmu: pipe");
    const pid_t root = fork();
    if (root < 0) fail("steppmu: fork");
    if (root == 0) {
        char byte = 0;
        close(attached[1]);
        if (read(attached[0], &byte, 1) != 1) _exit(kOwnFailure);
        execvp(command[0], command);
        std::perror(command[0]);
        _exit(127);
    }
    constexpr long kFollow = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                             PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, root, 0, kFollow) != 0 || write(attached[1], "", 1) != 1)
        fail("steppmu: ptrace");
    return root;
}

// Each traced thread takes a descriptor.
void raise_descriptor_limit() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

int main(int, char** argv) {
    Options options;
    char** command = parse(argv + 1, options);
    stay_on_this_core();
    const pid_t root = start_traced(command);
    raise_descriptor_limit();
    const int state = Stepper(options).run(root);
    return WIFSIGNALED(state) ? 128 + WTERMSIG(state) : WEXITSTATUS(state);
}
