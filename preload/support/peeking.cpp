#include "preload/support/peeking.hpp"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/uio.h>

#include <algorithm>
#include <ctime>

#include "common/base/sys.hpp"

namespace perfregion {
namespace {

constexpr uintptr_t kSmallestPage = 4096;

// A filter that was there before us cannot be read, and may well punish so rare a call.
bool may_ask_for_copy;

// All of it lies in one page. Only the kernel's copy is safe against a thread that unmaps it meanwhile.
bool copy_from_page(uintptr_t address, std::span<char> part, int thread_id) {
    if (may_ask_for_copy) {
        const iovec to{part.data(), part.size()};
        const iovec from{reinterpret_cast<void*>(address), part.size()};
        const long copied = sys::call(SYS_process_vm_readv, thread_id, &to, 1, &from, 1, 0);
        if (!sys::failed(copied) || copied == -EFAULT) return copied == static_cast<long>(part.size());
    }
    if (!is_readable(address & ~(sizeof(uint32_t) - 1))) return false;
    const auto* text = reinterpret_cast<const volatile char*>(address);
    for (char& byte : part) {
        byte = *text++;
        if (byte == '\0') break;
    }
    return true;
}

}  // namespace

// A wait of no time fails if the word cannot be read. With a value that the word is unlikely to have, it
// returns without setting a timer.
bool is_readable(uintptr_t address) {
    constexpr uint32_t kUnlikely = 0x80fffe81;
    constexpr timespec kNoWait{};
    const long result = sys::call(SYS_futex, address, FUTEX_WAIT_PRIVATE, kUnlikely, &kNoWait);
    return result == -EAGAIN || result == -ETIMEDOUT;
}

void prepare_peeking() { may_ask_for_copy = sys::call(SYS_prctl, PR_GET_SECCOMP) == 0; }

PeekedText peek_text(uintptr_t address, std::span<char> buffer, int thread_id) {
    size_t size = 0;
    while (size < buffer.size()) {
        const size_t rest_of_page = kSmallestPage - (address + size) % kSmallestPage;
        const std::span part = buffer.subspan(size, std::min(buffer.size() - size, rest_of_page));
        if (!copy_from_page(address + size, part, thread_id)) break;
        const auto end = std::ranges::find(part, '\0');
        size += end - part.begin();
        if (end != part.end()) return {size, true};
    }
    return {size, false};
}

}  // namespace perfregion
