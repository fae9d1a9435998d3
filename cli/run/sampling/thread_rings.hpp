// The rings that threads with markers hand to the launcher, and the socket by which they do.
#pragma once
#include <list>
#include <map>

#include "cli/run/sampling/poller.hpp"
#include "cli/run/sampling/records.hpp"
#include "common/sampling/messages.hpp"
#include "common/sampling/thread_ring.hpp"

namespace perfregion::sampling {

class ThreadRings {
public:
    // Throws a LaunchError.
    explicit ThreadRings(const Poller& poller);

    const LauncherAddress& address() const { return address_; }

    void read(Records& records, Troubles& troubles);
    // Reads the rest of a ring whose thread has ended, and lets it go. Any other descriptor is ignored.
    void finish(int descriptor, Records& records, Troubles& troubles);
    // Lets a ring go that gives no more samples that count.
    void drop(const RingOwner& owner);

private:
    struct Handed {
        explicit Handed(int descriptor) : event(descriptor) {}
        ~Handed();
        // Returns 0 or an errno. If the ring is gone, that is EALREADY where the thread has drained it, and
        // else ESRCH.
        int map(size_t ring_bytes, const sys::File& notes);

        sys::File event;
        ThreadRing ring;
        size_t notes_bytes = 0;
        pid_t pid = 0;
        pid_t tid = 0;
        uint64_t latest_time = 0;
        RingOwnerPointer owner;
    };

    // False if its message is still to come.
    bool receive(const sys::File& connection, Records& records, Troubles& troubles);
    // Returns 0 or an errno.
    int take_ring(const Record& began, size_t bytes, int event, const sys::File& notes);
    static void drain(Handed& handed, Records& records, Troubles& troubles);

    const Poller& poller_;
    LauncherAddress address_;
    sys::File socket_;
    std::list<sys::File> connections_;
    std::map<int, Handed> rings_;  // by descriptor
};

}  // namespace perfregion::sampling
