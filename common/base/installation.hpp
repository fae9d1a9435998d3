// The names of what an installation has in lib/, and of the libraries that it loads on demand.
#pragma once

namespace perfregion {

inline constexpr char kLibraryName[] = "libperfregion.so";
inline constexpr char kPlannerName[] = "perfregion-planner";  // it lies beside the library
inline constexpr char kSimulatorFolder[] = "perfregion";
// A release's own copies of libraries.
inline constexpr char kBundledFolder[] = "perfregion-bundled";

inline constexpr char kLibpfmName[] = "libpfm.so.4";
inline constexpr char kLibunwindName[] = "libunwind.so.8";

}  // namespace perfregion
