// The report as a page, which also compares the run with the one before it.
#pragma once
#include <filesystem>

#include "cli/formats/output.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

// `profile` is of the recording in `directory`.
void write_page_report(const std::filesystem::path& directory, const Profile& profile, Output& out);

}  // namespace perfregion
