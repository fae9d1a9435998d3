// The formats of a report.
#pragma once
#include <array>
#include <string_view>

#include "cli/formats/output.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

void render_table(const Profile& profile, Output& out);
void render_json(const Profile& profile, Output& out);
void render_csv(const Profile& profile, Output& out);
void render_html(const Profile& profile, Output& out);
void render_perfetto(const Profile& profile, Output& out);

struct Format {
    std::string_view name;
    void (*render)(const Profile&, Output&);
    bool holds_warnings;
    bool is_page = false;  // it always shows threads, and the run before
};

// The first is the default.
inline constexpr std::array kFormats{
    Format{"table", render_table, true}, Format{"json", render_json, true}, Format{"csv", render_csv, false},
    Format{"html", render_html, true, true}, Format{"perfetto", render_perfetto, false}};

}  // namespace perfregion
