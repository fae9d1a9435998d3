#pragma once
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/formats/output.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {

// What is not a terminal always gets the same page, so that saved reports compare.
inline Page page_for(int descriptor) {
    Page page;
    if (isatty(descriptor) == 0) return page;
    if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0)
        page.width = std::max<size_t>(size.ws_col, kNarrowestPage);
    page.colour = environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
    return page;
}

}  // namespace perfregion
