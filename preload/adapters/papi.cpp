// PAPI's high-level regions, for C and Fortran.
#include <utility>

#include "common/base/strings.hpp"
#include "preload/adapters/inquiry.hpp"
#include "preload/adapters/marks.hpp"
#include "preload/adapters/names.hpp"
#include "preload/adapters/papi_low_level.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"

namespace perfregion {
namespace papi {
namespace {

enum Status : int { kOk = 0, kInvalid = -1, kNoEvent = -7, kNothingBegun = -14 };

PERFREGION_THREAD_LOCAL bool running = false;

Status not_open() { return running ? kInvalid : kNothingBegun; }

// Gives the name back, so that the usual begin saves no register.
[[gnu::noinline]] const char* start_running(const char* name) {
    running = true;
    initialise_papi_low_level();
    return name;
}

[[gnu::always_inline]] inline Status begin(const char* name) {
    if (!running) [[unlikely]]
        name = start_running(name);
    return mark_begin(name), kOk;
}
[[gnu::always_inline]] inline Status end(const char* name) { return mark_end(name) ? kOk : not_open(); }
// PAPI only writes the interim values to its own report.
Status read(const char* name) { return Inquiry(name).is_open() ? kOk : not_open(); }
Status stop() { return std::exchange(running, false) ? kOk : kNoEvent; }

template <Status (*Function)(const char*)>
Status from_c(const char* name) {
    return Function(Spelling::name(name, Spelling::kTerminated, 0));
}
template <Status (*Function)(const char*)>
void from_fortran(const char* name, int* status, uint32_t length) {
    *status = Function(counted_name(name, length, trait::kPadded));
}
void stop_from_fortran(int* status) { *status = stop(); }

// Under each name that a Fortran compiler may give it.
template <class Function>
void replace_for_fortran(Takeover& library, std::string_view name, Function* ours) {
    for (const char* suffix : {"", "_", "__"}) library.replace(Text<32>(name, suffix).view(), ours);
    Text<32> capitals;
    for (const char c : name) capitals.append(c == '_' ? c : static_cast<char>(c - 'a' + 'A'));
    library.replace(capitals.view(), ours);
}

void take_over(Takeover& library) {
    if (library.original("PAPI_hl_region_begin") != 0) find_papi_low_level(library);
    library.replace("PAPI_hl_region_begin", from_c<begin>);
    library.replace("PAPI_hl_region_end", from_c<end>);
    library.replace("PAPI_hl_read", read);
    library.replace("PAPI_hl_stop", stop);
    replace_for_fortran(library, "papif_hl_region_begin", from_fortran<begin>);
    replace_for_fortran(library, "papif_hl_region_end", from_fortran<end>);
    replace_for_fortran(library, "papif_hl_read", from_fortran<read>);
    replace_for_fortran(library, "papif_hl_stop", stop_from_fortran);
}

constexpr std::string_view kSigns[] = {"PAPI_hl_region_begin"};

}  // namespace
}  // namespace papi

constinit const Tool papi_tool{
    "PAPI", papi::kSigns, [](const Settings& settings) { return settings.adapters.papi; }, papi::take_over};

}  // namespace perfregion
