// The files of assets/, which the build embeds.
#pragma once
#include <string_view>

namespace perfregion::html::assets {

extern const std::string_view page_html, page_css, tables_js, charts_js, report_js;

}  // namespace perfregion::html::assets
