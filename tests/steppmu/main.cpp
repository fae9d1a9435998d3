// steppmu: runs an x86-64 program on a modelled PMU. See README.md.
#include <sched.h>
#include <sys/resource.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>

#include "tests/steppmu/stepper.hpp"

namespace {

constexpr int kOwnFailure = 125;

[[noreturn]] void usage() {
    std::fputs(
        "usage: steppmu [--counters N] [--stolen N] [--no-rdpmc] [--trap-rdpmc] [--rotate-every N]\n"
        "               [--switch-every N] [--hybrid N] [--signal-every N] [--miscount-every N]\n"
        "               [--small-counters N] [--dead EVENT]... [--step-all] -- COMMAND...\n",
        stderr);
    std::exit(kOwnFailure);
}

[[noreturn]] void fail(const char* what) {
    std::perror(what);
    std::exit(kOwnFailure);
}

uint16_t small_number(uint64_t value) { return value <= UINT16_MAX ? value : (usage(), 0); }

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

// Returns the command.
char** parse(char** arg, Options& options) {
    for (; *arg && std::string_view(*arg) != "--"; ++arg) {
        const std::string_view flag = *arg;
        if (flag == "--no-rdpmc")
            options.rdpmc = false;
        else if (flag == "--trap-rdpmc")
            options.trap_rdpmc = true;
        else if (flag == "--step-all")
            options.interpret = false;
        else if (flag == "--counters")
            options.counters = small_number(number(*++arg));
        else if (flag == "--small-counters")
            options.small_counters = small_number(number(*++arg));
        else if (flag == "--dead")
            options.dead.insert(event(*++arg));
        else if (flag == "--stolen")
            options.stolen = small_number(number(*++arg));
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
