// Reaches the launcher that samples this process, if there is one. Nothing here waits.
#pragma once
#include <span>

#include "common/sampling/messages.hpp"

namespace perfregion::sampling {

// At start-up, since the program may change its environment.
void find_launcher();
bool has_had_launcher();

// Fills in who sends it, and when. Returns 0 or an errno.
int send_to_launcher(Message message, std::span<const int> descriptors = {});

// False only if it is certain that nobody answers.
bool launcher_may_listen();
// It may sample us and yet be out of reach, as from another network namespace.
bool launcher_may_be_sampling();

}  // namespace perfregion::sampling
