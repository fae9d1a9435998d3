// The files of assets/, which the build embeds.
#pragma once
#include <string_view>

namespace perfregion::html::assets {

extern const std::string_view page_html, page_css, elements_js, rows_js, table_js, diff_js, charts_js,
    view_js, details_js, hot_js, report_js;

}  // namespace perfregion::html::assets
