#include "preload/sampling/launcher_link.hpp"

#include <sys/file.h>

#include <cstring>

#include "common/base/files.hpp"
#include "preload/process/process.hpp"
#include "preload/storage/first_root.hpp"

namespace perfregion::sampling {
namespace {

std::optional<LauncherAddress> launcher;

// Anyone may take the socket's name once the launcher has gone.
bool is_trusted(const sys::File& connection) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (sys::call(SYS_getsockopt, connection.fd(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    return peer.uid == 0 || peer.uid == sys::call(SYS_geteuid);
}

// Returns 0 or an errno.
int connect_to_launcher(const sys::File& connection) {
    if (!connection) return connection.error();
    const SocketAddress at(launcher->socket);
    const long result = sys::call(SYS_connect, connection.fd(), &at.address, at.size);
    if (result != 0) return static_cast<int>(-result);
    return is_trusted(connection) ? 0 : EPERM;
}

long new_socket() { return sys::call(SYS_socket, AF_UNIX, kSocketType, 0); }

}  // namespace

void find_launcher() { launcher = parse_launcher_address(environment_value(variable::kSampler)); }

bool has_had_launcher() { return launcher.has_value(); }

int send_to_launcher(Message message, std::span<const int> descriptors) {
    if (!launcher) return ECONNREFUSED;
    const sys::File connection(new_socket());
    if (const int error = connect_to_launcher(connection); error != 0) return error;
    message.secret = launcher->secret;
    message.pid = static_cast<int32_t>(sys::call(SYS_getpid));
    message.tid = static_cast<int32_t>(sys::call(SYS_gettid));
    message.time = clock::nanoseconds(CLOCK_MONOTONIC);

    iovec body{&message, sizeof message};
    msghdr header{nullptr, 0, &body, 1, nullptr, 0, 0};
    alignas(cmsghdr) char control[CMSG_SPACE(Message::kDescriptors * sizeof(int))]{};
    if (!descriptors.empty()) {
        const cmsghdr rights{CMSG_LEN(descriptors.size_bytes()), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(control, &rights, sizeof rights);
        std::memcpy(control + CMSG_LEN(0), descriptors.data(), descriptors.size_bytes());
        header.msg_control = control;
        header.msg_controllen = sizeof control;
    }
    const long sent = sys::call(SYS_sendmsg, connection.fd(), &header, MSG_NOSIGNAL);
    return sent < 0 ? static_cast<int>(-sent) : 0;
}

bool launcher_may_listen() {
    return launcher && connect_to_launcher(sys::File(new_socket())) != ECONNREFUSED;
}

bool launcher_may_be_sampling() {
    if (!launcher) return false;
    if (const uint64_t kernel = kernel_identity(); kernel != 0 && kernel != launcher->kernel) return false;
    const InFirstRoot first_root;
    const Path path(setup.run.directory, '/', plan_file_name(setup.run.id));
    const sys::File plan(path.c_str(), O_RDONLY | kOpenCautiously);
    if (!plan) return plan.error() != ENOENT || !first_root.sees_paths_of(setup.run);
    return sys::call(SYS_flock, plan.fd(), LOCK_EX | LOCK_NB) != 0;
}

}  // namespace perfregion::sampling
