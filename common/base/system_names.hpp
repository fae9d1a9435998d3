// What errors and signals are called, whatever the locale and the version of glibc. Safe in a signal handler.
#pragma once

namespace perfregion {

const char* error_text(int error);

// Without "SIG". Null for a signal that has only a number.
const char* signal_abbreviation(int signal);

}  // namespace perfregion
