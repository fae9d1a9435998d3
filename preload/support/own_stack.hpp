// Long work in the midst of the program, whose stack may be tiny.
//
// No handler of the program's runs on our stack: a garbage collector that stops a thread with a signal scans
// from there to the thread's own stack.
#pragma once

namespace perfregion {

// Muted, and with signals deferred.
void run_on_own_stack(void (*work)(void*), void* argument);

// For a wait inside such work, with no lock held: the thread has its stack and its signals back, and a
// handler's calls are measured. Anywhere else it just calls `wait`.
void wait_as_the_program(void (*wait)(void*), void* argument);

}  // namespace perfregion
