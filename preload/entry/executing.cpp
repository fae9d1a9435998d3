// The exports that stand in front of the calls that start another program.
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "preload/entry/next.hpp"
#include "preload/process/next_program.hpp"
#include "preload/support/libc.hpp"
#include "preload/support/muting.hpp"
#include "preload/threads/threads.hpp"

namespace perfregion {
namespace {

using Words = char* const*;
using Exec = int(const char*, Words, Words);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, Words,
                  Words);

constinit Next<int(const char*, Words)> next_execv("execv");
constinit Next<int(const char*, Words)> next_execvp("execvp");
constinit Next<Exec> next_execve("execve");
constinit Next<Exec> next_execvpe("execvpe");
constinit Next<Spawn> next_posix_spawn("posix_spawn");
constinit Next<Spawn> next_posix_spawnp("posix_spawnp");

constexpr bool kSpawnHasTwoVersions = arch::kFirstGlibc < 15;

// Now, since dlsym is not safe between fork and exec.
[[gnu::constructor]] void find_executing_calls() {
    const Muted muted;
    next_execv.find();
    next_execvp.find();
    next_execve.find();
    next_execvpe.find();
    // An older glibc's dlsym gives the first version of these, which runs any file as a shell script.
    if (has_glibc() && kSpawnHasTwoVersions) {
        next_posix_spawn.find_version("GLIBC_2.15");
        next_posix_spawnp.find_version("GLIBC_2.15");
    }
    next_posix_spawn.find();
    next_posix_spawnp.find();
}

// The copy is on the stack, since the child of a vfork would leave a mapping behind in its parent.
template <class Start>
int with_fitting_environment(const char* program, Search search, Words environment, Start start) {
    const char* entry = useless_preload(program, search, environment);
    if (entry == nullptr) return start(environment);
    size_t count = 1;
    while (environment[count - 1] != nullptr) ++count;
    auto* shorter = static_cast<char*>(__builtin_alloca(std::strlen(entry) + 1));
    auto* copy = static_cast<char**>(__builtin_alloca(count * sizeof(char*)));
    copy_without_library(entry, shorter);
    std::replace_copy(environment, environment + count, copy, const_cast<char*>(entry), shorter);
    return start(copy);
}

int execute(Next<Exec>& next, Search search, const char* program, Words arguments, Words environment) {
    save_samples();
    return with_fitting_environment(program, search, environment,
                                    [&](Words fitting) { return next.find()(program, arguments, fitting); });
}

}  // namespace

PERFREGION_STAND_IN(int, execve, const char* path, Words arguments, Words environment) {
    return execute(next_execve, Search::no, path, arguments, environment);
}

PERFREGION_STAND_IN(int, execvpe, const char* name, Words arguments, Words environment) {
    return execute(next_execvpe, Search::in_path, name, arguments, environment);
}

PERFREGION_STAND_IN(int, posix_spawn, pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                    const posix_spawnattr_t* attributes, Words arguments, Words environment) {
    return with_fitting_environment(path, Search::no, environment, [&](Words fitting) {
        return next_posix_spawn.find()(pid, path, actions, attributes, arguments, fitting);
    });
}

PERFREGION_STAND_IN(int, posix_spawnp, pid_t* pid, const char* name,
                    const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* attributes,
                    Words arguments, Words environment) {
    return with_fitting_environment(name, Search::in_path, environment, [&](Words fitting) {
        return next_posix_spawnp.find()(pid, name, actions, attributes, arguments, fitting);
    });
}

// These two go on to their own kind where they can, which another library or a hook may be waiting for.
PERFREGION_STAND_IN(int, execv, const char* path, Words arguments) {
    save_samples();
    return with_fitting_environment(path, Search::no, environ, [&](Words fitting) {
        return fitting == environ ? next_execv.find()(path, arguments)
                                  : next_execve.find()(path, arguments, fitting);
    });
}

PERFREGION_STAND_IN(int, execvp, const char* name, Words arguments) {
    save_samples();
    return with_fitting_environment(name, Search::in_path, environ, [&](Words fitting) {
        return fitting == environ ? next_execvp.find()(name, arguments)
                                  : next_execvpe.find()(name, arguments, fitting);
    });
}

}  // namespace perfregion
