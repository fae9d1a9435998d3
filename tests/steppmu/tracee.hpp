// Access to a stopped, traced thread: registers, memory, descriptors, system calls.
#pragma once
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "tests/steppmu/new_kernel.hpp"

class Tracee {
public:
    explicit Tracee(pid_t thread) : tid(thread), pid(std::stoi("0" + status("Tgid:"))) { reopen_memory(); }
    Tracee(const Tracee&) = delete;
    Tracee& operator=(const Tracee&) = delete;
    ~Tracee() { close(memory_); }

    const pid_t tid, pid;

    void reopen_memory() {
        if (memory_ >= 0) close(memory_);
        memory_ = open(path("mem").c_str(), O_RDWR | O_CLOEXEC);
    }
    user_regs_struct registers() const {
        user_regs_struct regs{};
        ptrace(PTRACE_GETREGS, tid, 0, &regs);
        return regs;
    }
    void set(const user_regs_struct& regs) const { ptrace(PTRACE_SETREGS, tid, 0, &regs); }
    ssize_t read(uint64_t at, void* to, size_t size) const { return pread(memory_, to, size, at); }
    ssize_t write(uint64_t at, const void* from, size_t size) const {
        return pwrite(memory_, from, size, at);
    }

    // Unlike read() and write(), these respect the pages' protection.
    bool load(uint64_t at, void* to, size_t size) const { return transfer(process_vm_readv, at, to, size); }
    bool store(uint64_t at, void* from, size_t size) const {
        return transfer(process_vm_writev, at, from, size);
    }

    void send(int signal) const { syscall(SYS_tgkill, pid, tid, signal); }
    bool handles(int signal) const {
        return std::stoull("0" + status("SigCgt:"), nullptr, 16) >> (signal - 1) & 1;
    }

    uint64_t voluntary_switches() const { return std::stoull("0" + status("voluntary_ctxt_switches:")); }

    bool is_event(int fd) const {
        std::error_code ignored;
        return std::filesystem::read_symlink(path("fd/" + std::to_string(fd)), ignored) ==
               "anon_inode:[perf_event]";
    }
    int copy_descriptor(int fd) const {
        const int process = syscall(SYS_pidfd_open, pid, 0);
        const int copy = syscall(SYS_pidfd_getfd, process, fd, 0);
        close(process);
        return copy;
    }
    // The kernel's id of the perf event behind a descriptor, or 0.
    uint64_t event_id(int fd) const {
        if (!is_event(fd)) return 0;
        const int copy = copy_descriptor(fd);
        uint64_t id = 0;
        ioctl(copy, PERF_EVENT_IOC_ID, &id);
        close(copy);
        return id;
    }
    std::set<uint64_t> open_event_ids() const {
        std::set<uint64_t> ids;
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(path("fd"), ignored))
            ids.insert(event_id(std::stoi(entry.path().filename())));
        return ids;
    }

    // Runs one more system call in a thread that is stopped at the exit of another, and returns its result.
    uint64_t inject(long number, std::array<uint64_t, 6> args) const {
        const auto saved = registers();
        auto regs = saved;
        regs.rip -= 2;
        regs.rax = number;
        regs.rdi = args[0], regs.rsi = args[1], regs.rdx = args[2];
        regs.r10 = args[3], regs.r8 = args[4], regs.r9 = args[5];
        set(regs);
        std::vector<int> deferred;
        for (int stops = 0, state = 0; stops < 2;) {
            ptrace(PTRACE_SYSCALL, tid, 0, 0);
            if (waitpid(tid, &state, __WALL) < 0 || !WIFSTOPPED(state)) return -ESRCH;
            if (WSTOPSIG(state) == (SIGTRAP | 0x80))
                ++stops;
            else
                deferred.push_back(WSTOPSIG(state));
        }
        const uint64_t result = registers().rax;
        set(saved);
        for (int signal : deferred) send(signal);
        return result;
    }

private:
    bool transfer(decltype(process_vm_readv) call, uint64_t at, void* buffer, size_t size) const {
        const iovec here{buffer, size}, there{reinterpret_cast<void*>(at), size};
        return call(tid, &here, 1, &there, 1, 0) == static_cast<ssize_t>(size);
    }
    std::string path(const std::string& leaf) const { return "/proc/" + std::to_string(tid) + "/" + leaf; }
    std::string status(const std::string& key) const {
        std::ifstream in(path("status"));
        for (std::string word; in >> word;)
            if (word == key && in >> word) return word;
        return {};
    }

    int memory_ = -1;
};
