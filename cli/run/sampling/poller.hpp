// Waits for any of the sampler's descriptors.
#pragma once
#include <sys/epoll.h>

#include <chrono>
#include <span>
#include <vector>

#include "common/base/sys.hpp"

namespace perfregion::sampling {

class Poller {
public:
    int error() const { return file_.error(); }

    // Edge-triggered, since an event whose thread has ended stays ready.
    void watch(int descriptor) const {
        epoll_event event{EPOLLIN | EPOLLET, {}};
        event.data.fd = descriptor;
        epoll_ctl(file_.fd(), EPOLL_CTL_ADD, descriptor, &event);
    }
    // Closing is not enough, while the program has the same file open.
    void forget(int descriptor) const { epoll_ctl(file_.fd(), EPOLL_CTL_DEL, descriptor, nullptr); }

    // Returns the descriptors that were hung up.
    std::vector<int> wait(std::chrono::milliseconds patience) const {
        epoll_event events[256];
        const int count =
            epoll_wait(file_.fd(), events, std::size(events), static_cast<int>(patience.count()));
        std::vector<int> hung_up;
        for (const epoll_event& event : std::span(events, std::max(count, 0))) {
            if ((event.events & EPOLLHUP) != 0) hung_up.push_back(event.data.fd);
        }
        return hung_up;
    }

private:
    sys::File file_{sys::call(SYS_epoll_create1, EPOLL_CLOEXEC)};
};

}  // namespace perfregion::sampling
