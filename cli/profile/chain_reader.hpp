// Names the callers that a process recorded.
#pragma once

#include "cli/profile/symbolizer.hpp"

namespace perfregion {

// `has_site` says that the first address is that of a marker.
CallChain chain_of(const recorded::Process& process, const recorded::Callers& callers, bool has_site,
                   Symbolizer& symbolizer);

}  // namespace perfregion
