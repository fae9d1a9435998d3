#include "preload/support/seccomp.hpp"

#include <atomic>
#include <memory>

#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"
#include "preload/support/environment.hpp"
#include "preload/support/filter_verdict.hpp"

namespace perfregion {
namespace {

constexpr long kCallsInDigit = 4;

constinit std::atomic<bool> has_filter;

// Where the first call is forbidden, so is the second: without it we would leak a descriptor, or miscount.
constexpr long kImplications[][2] = {
    {SYS_close, SYS_openat},         {SYS_fstat, SYS_openat},          {SYS_flock, SYS_openat},
    {SYS_prlimit64, SYS_openat},     {SYS_mmap, SYS_openat},           {SYS_renameat, SYS_openat},
    {SYS_close, SYS_socket},         {SYS_ioctl, SYS_fcntl},           {SYS_fcntl, SYS_perf_event_open},
    {SYS_read, SYS_perf_event_open}, {SYS_close, SYS_perf_event_open}, {SYS_prlimit64, SYS_perf_event_open},
};

// A filter outlives exec, and the next program's library has no other way to learn of it.
void hand_down(const std::bitset<sys::kCallNumbers>& more) {
    static Text<sys::kCallNumbers / kCallsInDigit + 48> entry;
    std::construct_at(&entry, variable::kForbiddenCalls, '=');
    for (long first = 0; first < sys::kCallNumbers; first += kCallsInDigit) {
        uint64_t digit = 0;
        for (long i = 0; i < kCallsInDigit; ++i) {
            if (sys::forbidden[first + i] || more[first + i]) digit |= 1U << i;
        }
        entry.append(Hex{digit});
    }
    put_in_environment(entry.c_str());
}

}  // namespace

bool has_new_seccomp_filter() { return has_filter; }

void adopt_inherited_filters() {
    const std::string_view digits = environment_value(variable::kForbiddenCalls);
    if (digits.size() != sys::kCallNumbers / kCallsInDigit) return;
    for (long call = 0; call < sys::kCallNumbers; ++call) {
        const uint64_t digit = parse_unsigned({&digits[call / kCallsInDigit], 1}, 16).value_or(0);
        if ((digit >> call % kCallsInDigit & 1) != 0) sys::forbidden[call] = true;
    }
    for (const long call : {SYS_clone, SYS_execve, SYS_wait4, SYS_exit}) {
        if (sys::forbidden[call]) has_filter = true;
    }
}

void NewFilter::read(std::span<const sock_filter> program) {
    for (long call = 0; call < sys::kCallNumbers; ++call)
        forbidden_[call] = program.empty() || !is_worth_calling(program, call);
    for (const auto& [cause, consequence] : kImplications) {
        if (forbidden_[cause]) forbidden_[consequence] = true;
    }
    for (long call = 0; call < sys::kCallNumbers; ++call) {
        if (sys::forbidden[call]) forbidden_[call] = false;
    }
    if (forbidden_.any() && !program.empty()) hand_down(forbidden_);
}

void NewFilter::obey() {
    is_first_ = !has_filter.exchange(true);
    for (long call = 0; call < sys::kCallNumbers; ++call) {
        if (forbidden_[call]) sys::forbidden[call] = true;
    }
}

void NewFilter::withdraw() {
    for (long call = 0; call < sys::kCallNumbers; ++call) {
        if (forbidden_[call]) sys::forbidden[call] = false;
    }
    if (is_first_) has_filter = false;
    if (!environment_value(variable::kForbiddenCalls).empty()) hand_down({});
}

}  // namespace perfregion
