// Follows every thread of the program, an instruction at a time while it has a counter on.
#pragma once
#include <map>
#include <optional>
#include <unordered_map>

#include "tests/steppmu/interpreter.hpp"
#include "tests/steppmu/kernel.hpp"

class Stepper {
public:
    explicit Stepper(const Options& options) : options_(options), kernel_(options) {}

    // Returns the root process's wait status once every traced thread has ended.
    int run(pid_t root) {
        int root_state = 0, state = 0;
        for (pid_t tid = 0; (tid = waitpid(-1, &state, __WALL)) > 0;) {
            if (WIFSTOPPED(state)) {
                stopped(kernel_.thread(tid), WSTOPSIG(state), state >> 16);
                continue;
            }
            kernel_.thread_ended(tid);
            steps_.erase(tid);
            if (tid == root) root_state = state;
        }
        kernel_.run_ended();
        return root_state;
    }

private:
    static constexpr unsigned kSyscallCycles = 500;
    static constexpr unsigned kTrapCycles = 10000;
    static constexpr unsigned kTrapNanoseconds = 10000;
    // Signals and other threads wait for no more interpreted instructions than this.
    static constexpr int kLongestBurst = 2000;

    struct Pending {
        uint64_t at;
        bool repeats;
        Retired did;
    };

    struct Step {
        bool in_syscall = false, stepping = false;
        std::optional<Pending> pending;  // the instruction being stepped
        bool awaits_handler = false;     // from our SIGUSR1 until its handler returns
        uint64_t since_signal = 0;
        std::unordered_map<uint64_t, uint64_t> went_to;  // the last time, from each conditional branch

        uint64_t epoch = 0;  // what follows holds while this is the Stepper's
        Memory memory;
        std::optional<bool> handles_signal;
    };

    void stopped(Kernel::Thread& t, int signal, int event) {
        Step& step = steps_[t.tracee.tid];
        if (signal == (SIGTRAP | 0x80)) return at_syscall(t, step);
        if (event == PTRACE_EVENT_EXEC) {
            kernel_.executed(t);
            step.in_syscall = true;
            ++epoch_;
        }
        if (event) return resume(t, step, 0);

        siginfo_t info{};
        ptrace(PTRACE_GETSIGINFO, t.tracee.tid, 0, &info);
        if (signal == SIGTRAP && step.stepping && info.si_code > 0 && info.si_code != SI_KERNEL)
            return stepped(t, step);

        // An rdpmc with no counter on, so outside our stepping.
        if (signal == SIGSEGV && info.si_code == SI_KERNEL) {
            auto regs = t.tracee.registers();
            const Instruction faulted = decode(t.tracee, regs.rip);
            if (faulted.info.mnemonic == ZYDIS_MNEMONIC_RDPMC && read_model(t, step, faulted, regs)) {
                t.tracee.set(regs);
                signal = 0;
            }
        }
        resume(t, step, signal);
    }

    void at_syscall(Kernel::Thread& t, Step& step) {
        step.in_syscall = is_entering_syscall(t.tracee.tid);
        if (step.in_syscall) {
            t.pmu.retire({.stalls = kSyscallCycles});
            kernel_.enter(t);
        } else {
            kernel_.leave(t);
        }
        if (t.call.orig_rax == SYS_rt_sigreturn) step.awaits_handler = false;
        epoch_ += outdates(t.call);
        resume(t, step, 0);
    }

    // Whether a system call may change code, a page that is present, or a signal's handler.
    static bool outdates(const user_regs_struct& call) {
        static constexpr uint64_t kCalls[] = {SYS_munmap,    SYS_mremap,   SYS_mprotect, SYS_pkey_mprotect,
                                              SYS_madvise,   SYS_brk,      SYS_shmat,    SYS_shmdt,
                                              SYS_ftruncate, SYS_pwrite64, SYS_clone,    SYS_clone3,
                                              SYS_fork,      SYS_execve,   SYS_execveat, SYS_rt_sigaction};
        if (call.orig_rax == SYS_mmap) return call.r10 & MAP_FIXED;
        return std::find(std::begin(kCalls), std::end(kCalls), call.orig_rax) != std::end(kCalls);
    }

    // Interpreting starts only here: after any other stop the kernel may still owe the thread a signal,
    // or the restart of a system call.
    void stepped(Kernel::Thread& t, Step& step) {
        refresh(step);
        auto regs = t.tracee.registers();
        // A repeated string instruction traps once an iteration and retires once.
        const bool retired = step.pending && !(step.pending->repeats && regs.rip == step.pending->at);
        step.memory.end_trial(retired);
        if (retired) retire(t, step, step.pending->did, step.pending->at, regs.rip);

        int done = 0;
        while (done < kLongestBurst && !interrupt(t, step) && t.pmu.counting() && perform(t, step, regs))
            ++done;
        if (done) t.tracee.set(regs);
        resume(t, step, 0, regs.rip);
    }

    bool perform(Kernel::Thread& t, Step& step, user_regs_struct& regs) {
        const Instruction& next = step.memory.instruction(t.tracee, regs.rip);
        if (reads_model(next)) return read_model(t, step, next, regs);
        const uint64_t at = regs.rip;
        if (!options_.interpret || !Interpreter::run(next, t.tracee, step.memory, regs)) return false;
        retire(t, step, next.did, at, regs.rip);
        return true;
    }

    void resume(Kernel::Thread& t, Step& step, int signal, std::optional<uint64_t> rip = {}) {
        refresh(step);
        if (!rip) step.memory.end_trial(false);
        step.pending.reset();
        step.stepping = !step.in_syscall && t.pmu.counting();
        // Stepping into a handler stops before its first instruction, with nothing retired.
        if (step.stepping && !(signal && t.tracee.handles(signal))) {
            auto regs = rip ? user_regs_struct{} : t.tracee.registers();
            uint64_t at = rip.value_or(regs.rip);
            // Stepped, these would read the machine's own clock and counters.
            while (reads_model(step.memory.instruction(t.tracee, at))) {
                regs = t.tracee.registers();
                if (!read_model(t, step, step.memory.instruction(t.tracee, at), regs)) break;
                t.tracee.set(regs);
                at = regs.rip;
            }
            const Instruction& next = step.memory.instruction(t.tracee, at);
            step.stepping = next.info.mnemonic != ZYDIS_MNEMONIC_SYSCALL;
            step.pending = {at, next.info.meta.category == ZYDIS_CATEGORY_STRINGOP, next.did};
        }
        ptrace(step.stepping ? PTRACE_SINGLESTEP : PTRACE_SYSCALL, t.tracee.tid, 0, signal);
    }

    static bool reads_model(const Instruction& instruction) {
        return instruction.info.mnemonic == ZYDIS_MNEMONIC_RDPMC ||
               instruction.info.mnemonic == ZYDIS_MNEMONIC_RDTSC;
    }

    // Returns false, having changed nothing, if the instruction faults.
    bool read_model(Kernel::Thread& t, Step& step, const Instruction& instruction, user_regs_struct& regs) {
        const bool is_rdpmc = instruction.info.mnemonic == ZYDIS_MNEMONIC_RDPMC;
        if (is_rdpmc && !kernel_.has_user_page(t)) return false;
        const auto value = is_rdpmc ? t.pmu.rdpmc(regs.rcx) : t.pmu.clock().ticks();
        if (!value) return false;
        regs.rax = *value & 0xffffffff;
        regs.rdx = *value >> 32;
        constexpr Retired kTrapped{.stalls = kTrapCycles, .nanoseconds = 1 + kTrapNanoseconds};
        const uint64_t at = regs.rip;
        regs.rip += instruction.info.length;
        retire(t, step, is_rdpmc && options_.trap_rdpmc ? kTrapped : Retired{}, at, regs.rip);
        return true;
    }

    static void retire(Kernel::Thread& t, Step& step, Retired did, uint64_t at, uint64_t next) {
        if (did.conditional) {
            uint64_t& predicted = step.went_to.try_emplace(at, next).first->second;
            did.mispredicted = predicted != next;
            predicted = next;
        }
        t.pmu.retire(did);
        Kernel::sample(t, at);
        step.since_signal += !step.awaits_handler;
    }

    // The handler's own instructions bring no further signal, so that even a period of 1 makes progress.
    bool interrupt(Kernel::Thread& t, Step& step) const {
        if (!options_.signal_every || step.since_signal < options_.signal_every) return false;
        step.since_signal = 0;
        if (!step.handles_signal) step.handles_signal = t.tracee.handles(SIGUSR1);
        step.awaits_handler = *step.handles_signal;
        if (step.awaits_handler) t.tracee.send(SIGUSR1);
        return step.awaits_handler;
    }

    void refresh(Step& step) const {
        if (std::exchange(step.epoch, epoch_) == epoch_) return;
        step.memory = {};
        step.handles_signal.reset();
    }

    const Options& options_;
    Kernel kernel_;
    std::map<pid_t, Step> steps_;
    uint64_t epoch_ = 0;  // counts the system calls, by any thread, that may have changed memory
};
