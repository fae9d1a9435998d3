// The markers of --hot. They stand in front of a reader, so that no reader has an instruction for them.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

// Puts them in front of the thread's reader.
void use_hot_reader(Thread& thread);

}  // namespace perfregion
