// A signal does not say whether it was sent to one process or to its whole group. So an idle process
// stands in the group, and a signal that it has too was the group's.
#pragma once
#include <sys/types.h>

#include <csignal>

namespace perfregion {

class Witness {
public:
    // Every signal must be blocked.
    Witness();
    Witness(const Witness&) = delete;
    Witness& operator=(const Witness&) = delete;
    ~Witness() { dismiss(); }

    // To be asked once for each signal received.
    bool went_to_group(const siginfo_t& signal);

private:
    void dismiss();

    pid_t pid_ = -1;
    int socket_ = -1;
};

}  // namespace perfregion
