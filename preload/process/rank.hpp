// This process's part in a parallel job.
#pragma once

namespace perfregion {

// Once the run is known, and before the program can change its environment.
void find_rank();

// Adds the first record to a new file, if this is a rank. False if there is no room.
bool record_rank(bool in_live_folder);

// At exit, once the file is final: lets other hosts see all of it.
void send_totals();

}  // namespace perfregion
