// Gives a thread the reader that suits its counters, and that reader's calibration.
// All of this holds the set-up lock and the thread's gate.
#pragma once
#include "preload/life/thread_life.hpp"

namespace perfregion {

// Points the program's markers at the usual thread's reader, once. Returns that reader's mode.
layout::Mode choose_usual_reader(ThreadLife& thread);
// Points them at nothing.
void ignore_markers();

// At a first marker, and whenever the costs do not fit. Mends the counters first, if they need it.
void equip(ThreadLife& thread);

}  // namespace perfregion
