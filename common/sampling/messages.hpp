// What a process tells the launcher that samples it. Each message has a connection of its own, to the
// abstract socket that variable::kSampler names, and gets no answer.
#pragma once
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion::sampling {

inline constexpr int kSocketType = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK;

struct Message {
    enum class Kind : uint32_t {
        thread_ring,  // comes with the descriptors of the event and of a memfd that holds its Owners
        own_code,     // thunks and displaced instructions
    };
    static constexpr size_t kDescriptors = 2;

    uint64_t secret;
    Kind kind;
    int32_t pid;  // both as the process numbers them
    int32_t tid;
    uint64_t time;   // CLOCK_MONOTONIC, before the first sample that it concerns
    uint64_t start;  // of the code
    uint64_t bytes;  // of the code or the ring
    char process_file[48];
};

// The value of variable::kSampler.
struct LauncherAddress {
    uint64_t socket;
    uint64_t secret;  // any user can see the socket, and root's children may be any user
    uint64_t kernel;
};
Text<64> text_of(const LauncherAddress& address);
std::optional<LauncherAddress> parse_launcher_address(std::string_view text);

// The same in all of a machine's containers. 0 if it is not known.
uint64_t kernel_identity();

struct SocketAddress {
    explicit SocketAddress(uint64_t socket);

    sockaddr_un address{AF_UNIX, {}};
    socklen_t size;
};

}  // namespace perfregion::sampling
