// Writing a recording's manifest, and reading whose it is. run.hpp describes the format.
#pragma once
#include <sys/types.h>

#include <optional>

#include "common/base/sys.hpp"
#include "common/recording/run.hpp"

namespace perfregion {

struct ManifestHead {
    uint64_t run = 0;  // 0 if damaged
    Text<128> live;    // as found: see open_live_folder
    uid_t owner = 0;
};

// Nothing unless the folder is a recording.
std::optional<ManifestHead> read_manifest_head(const sys::File& folder);

// Returns 0 or an errno.
int write_manifest(const sys::File& file, const Run& run, std::string_view command);

}  // namespace perfregion
