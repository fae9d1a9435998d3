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
    std::optional<uint64_t> job = std::nullopt;
    uint64_t job_size = 0;
    Text<72> host = {};
};

// Nothing unless the folder is a recording.
std::optional<ManifestHead> read_manifest_head(const sys::File& folder);

// Whether a manifest is of the run itself, or of the whole job that the run's rank is part of.
enum class Subject { run, job };

// Returns 0 or an errno.
int write_manifest(const sys::File& file, const Run& run, Subject subject, std::string_view command);

Text<72> this_host();

}  // namespace perfregion
