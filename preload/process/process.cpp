#include "preload/process/process.hpp"

namespace perfregion {

constinit Setup setup{};
Process* process;

bool owns_process_state() {
    if (sys::forbidden[SYS_getpid]) return thread_muting != Muting::all;
    return process->pid == sys::call(SYS_getpid);
}

}  // namespace perfregion
