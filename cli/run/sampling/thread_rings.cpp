#include "cli/run/sampling/thread_rings.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "cli/run/launch.hpp"
#include "common/base/files.hpp"
#include "common/base/system_names.hpp"

namespace perfregion::sampling {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestRingBytes = 16 << 20;

LauncherAddress fresh_address() {
    std::random_device device;
    std::uniform_int_distribution<uint64_t> any;
    return {any(device), any(device), kernel_identity()};
}

// A process in a pid namespace of its own has other numbers for its threads.
pid_t thread_as_we_number_it(const Message& message, pid_t pid) {
    if (message.pid == pid) return message.tid;
    if (message.tid == message.pid) return pid;
    std::error_code error;
    for (fs::directory_iterator task(fmt::format("/proc/{}/task", pid), error), end; !error && task != end;
         task.increment(error)) {
        std::ifstream status(task->path() / "status");
        for (std::string line; std::getline(status, line);) {
            if (line.starts_with("NSpid:") && line.ends_with(fmt::format("\t{}", message.tid)))
                return std::stoi(task->path().filename());
        }
    }
    return 0;
}

// Any other file might shrink under its mapping, which would end the launcher.
bool are_fit_to_map(int event, const sys::File& notes, size_t ring_bytes) {
    uint64_t id = 0;
    const int seals = fcntl(notes.fd(), F_GET_SEALS);
    return std::has_single_bit(ring_bytes) && ring_bytes <= kLargestRingBytes &&
           sys::call(SYS_ioctl, event, PERF_EVENT_IOC_ID, &id) == 0 && seals >= 0 &&
           (seals & F_SEAL_SHRINK) != 0 &&
           static_cast<size_t>(status_of(notes).st_size) >= Owners::bytes_for(ring_bytes);
}

}  // namespace

ThreadRings::Handed::~Handed() {
    if (ring.owners != nullptr) munmap(ring.owners, notes_bytes);
    ring.ring.unmap();
}

int ThreadRings::Handed::map(size_t ring_bytes, const sys::File& notes) {
    notes_bytes = Owners::bytes_for(ring_bytes);
    void* memory = mmap(nullptr, notes_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, notes.fd(), 0);
    if (memory == MAP_FAILED) return errno;
    ring.owners = static_cast<Owners*>(memory);
    const int error = ring.ring.map(event.fd(), ring_bytes);
    if (error == 0 && ring.ring.has_mark()) return 0;
    if (ring.owners->thread_has_drained) return EALREADY;
    return error != 0 ? error : ESRCH;
}

ThreadRings::ThreadRings(const Poller& poller)
    : poller_(poller), address_(fresh_address()), socket_(sys::call(SYS_socket, AF_UNIX, kSocketType, 0)) {
    const SocketAddress at(address_.socket);
    int error = poller.error() != 0 ? poller.error() : socket_.error();
    if (error == 0) error = static_cast<int>(-sys::call(SYS_bind, socket_.fd(), &at.address, at.size));
    if (error == 0) error = static_cast<int>(-sys::call(SYS_listen, socket_.fd(), INT_MAX));
    if (error != 0) {
        throw LaunchError(kLauncherFailed,
                          fmt::format("--hot cannot make a local socket: {}; check ulimit -n and any sandbox",
                                      error_text(error)));
    }
    poller.watch(socket_.fd());
}

void ThreadRings::read(Records& records, Troubles& troubles) {
    std::erase_if(connections_,
                  [&](const sys::File& connection) { return receive(connection, records, troubles); });
    for (;;) {
        const long descriptor =
            sys::call(SYS_accept4, socket_.fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (descriptor == -EMFILE) troubles.ring_error = EMFILE;
        if (descriptor < 0) break;
        const sys::File& connection = connections_.emplace_back(descriptor);
        if (receive(connection, records, troubles)) {
            connections_.pop_back();
        } else {
            poller_.watch(connection.fd());
        }
    }
    for (auto& [descriptor, handed] : rings_) drain(handed, records, troubles);
}

bool ThreadRings::receive(const sys::File& connection, Records& records, Troubles& troubles) {
    ucred peer{};
    socklen_t peer_size = sizeof peer;
    if (getsockopt(connection.fd(), SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0 || peer.pid == 0)
        return true;
    Message message{};
    int descriptors[Message::kDescriptors] = {-EMFILE, -EMFILE};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptors)]{};
    iovec body{&message, sizeof message};
    msghdr header{nullptr, 0, &body, 1, control, sizeof control, 0};
    const ssize_t size = recvmsg(connection.fd(), &header, MSG_CMSG_CLOEXEC);
    if (size < 0) return errno != EAGAIN;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&header); rights != nullptr && rights->cmsg_type == SCM_RIGHTS)
        std::memcpy(descriptors, CMSG_DATA(rights),
                    std::min(sizeof descriptors, rights->cmsg_len - CMSG_LEN(0)));
    const sys::File event(descriptors[0]);
    const sys::File notes(descriptors[1]);
    if (size != sizeof message || message.secret != address_.secret) return true;

    if (message.kind == Message::Kind::own_code) {
        records.push_back({message.time, peer.pid, 0, OwnCode{message.start, message.bytes}});
        return true;
    }
    const std::string file(message.process_file, strnlen(message.process_file, sizeof message.process_file));
    Record began{message.time, peer.pid, thread_as_we_number_it(message, peer.pid),
                 RingBegan{std::make_shared<RingOwner>(RingOwner{file})}};
    const int error = notes ? take_ring(began, message.bytes, event.fd(), notes) : notes.error();
    // Its process died before we got here. Our own samples of it stand in, in no region.
    if (error == ESRCH) return true;
    // Even if we cannot take the ring. The thread then drains it, and our samples of it would be the same.
    records.push_back(std::move(began));
    if (error != 0) troubles.ring_error = error;
    return true;
}

int ThreadRings::take_ring(const Record& began, size_t bytes, int event, const sys::File& notes) {
    if (!are_fit_to_map(event, notes, bytes)) return EINVAL;
    const int descriptor = fcntl(event, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) return errno;
    Handed& handed = rings_.try_emplace(descriptor, descriptor).first->second;
    if (const int error = handed.map(bytes, notes); error != 0) {
        rings_.erase(descriptor);
        return error == EALREADY ? 0 : error;
    }
    handed.pid = began.pid;
    handed.tid = began.tid;
    handed.latest_time = began.time;
    handed.owner = std::get<RingBegan>(began.what).ring;
    handed.ring.owners->launcher_has_ring = true;
    poller_.watch(descriptor);
    return 0;
}

void ThreadRings::drain(Handed& handed, Records& records, Troubles& troubles) {
    struct Sink {
        void add_sample(uint64_t node, const SampleRecord& sample) {
            from.latest_time = sample.time;
            to.push_back({sample.time, from.pid, from.tid,
                          Sample{sample.address, sample.is_in_kernel(), from.owner, node}});
        }
        void add_lost(uint64_t node, uint64_t count) {
            to.push_back({from.latest_time, from.pid, from.tid, Lost{count, from.owner, node}});
        }
        void note_throttling() { was_throttled = true; }

        Handed& from;
        Records& to;
        bool& was_throttled;
    };
    Sink sink{handed, records, troubles.was_throttled};
    handed.ring.drain(handed.event.fd(), sink);
}

void ThreadRings::finish(int descriptor, Records& records, Troubles& troubles) {
    const auto found = rings_.find(descriptor);
    if (found == rings_.end()) return;
    Handed& handed = found->second;
    // Another thread of a live process may be draining it, so only a process that is gone is overruled.
    if (kill(handed.pid, 0) != 0 && errno == ESRCH) handed.ring.take_over();
    drain(handed, records, troubles);
    records.push_back({handed.latest_time, handed.pid, handed.tid, RingEnded{handed.owner}});
    poller_.forget(descriptor);
    rings_.erase(found);
}

void ThreadRings::drop(const RingOwner& owner) {
    const auto found =
        std::ranges::find(rings_, &owner, [](const auto& entry) { return entry.second.owner.get(); });
    if (found == rings_.end()) return;
    poller_.forget(found->first);
    rings_.erase(found);
}

}  // namespace perfregion::sampling
