// The files in which a launcher or the simulator says where in the code events happened, for --hot.
#pragma once

#include <string_view>

namespace perfregion {

// A recording may have any number, and their counts add up. A writer replaces its own file whole, by renaming
// a draft whose name ends in kUnfinishedSuffix. The first line is the signature. The others have fields
// divided by tabs, and spell a backslash and a newline as the manifest does. Unknown ones are skipped.
//   events   exact | sampled, and the name of each event
//   cost     the nanoseconds that each sample added to its thread
//   period   the events, or the nanoseconds, that each sample stands for
//   module   a build id in hex, which may be empty, and a path. Modules are numbered from 0
//   process  the name of the process file that the counts below belong to; empty if they have none
//   count    NODE, PLACE, ADDRESS, and a number for each event
//   edge     an exact count at an instruction that leads to our code, and so may be part of a marker
// NODE is the offset of the innermost region's NodeRecord, or 0 outside every region. PLACE is a module's
// number, `none` for code in no file, `ours`, `kernel`, or `lost` for samples that a full ring dropped.
// ADDRESS is in hex: that of the instruction, as its module's symbols give addresses.
inline constexpr std::string_view kHotSuffix = ".hot";
inline constexpr std::string_view kHotSignature = "perfregion hot";

// Keeps what those addresses meant, since the program is often built again before its recording is compared.
inline constexpr const char* kHotNamesFile = "names.hot";
inline constexpr std::string_view kHotNamesSignature = "perfregion hot names";

}  // namespace perfregion
