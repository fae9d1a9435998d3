// LIKWID's marker API, for C and Fortran. Its set-up calls have nothing to do.
#include <cerrno>
#include <climits>

#include "preload/adapters/doubles.hpp"
#include "preload/adapters/inquiry.hpp"
#include "preload/adapters/marks.hpp"
#include "preload/adapters/names.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace likwid {
namespace {

using Double [[gnu::may_alias]] = uint64_t;

[[gnu::always_inline]] inline const char* of_c(const char* tag) {
    return Spelling::name(tag, Spelling::kTerminated, trait::kMayOverlap);
}
[[gnu::always_inline]] inline const char* of_fortran(const char* tag, uint32_t length) {
    return counted_name(tag, length, trait::kMayOverlap | trait::kPadded);
}

int nothing() { return 0; }
int start(const char* tag) { return mark_begin(of_c(tag)), 0; }
int stop(const char* tag) { return mark_end(of_c(tag)) ? 0 : -EFAULT; }

int reset(const char* name) {
    Inquiry region(name);
    if (region.is_open()) return -EFAULT;
    return region.reset(), 0;
}

// The events are the run's, in its order.
void get(const char* name, int* event_count, Double* events, Double* seconds, int* calls) {
    const Inquiry region(name);
    if (calls != nullptr) *calls = static_cast<int>(std::min<uint64_t>(region.calls(), INT_MAX));
    if (seconds != nullptr) {
        const uint64_t time = setup.clock.to_nanoseconds(region.total(layout::kTimeColumn).value_or(0));
        *seconds = setup.plan.mode == Mode::simulate ? kNotANumber : quotient_as_double(time, 1'000'000'000);
    }
    if (event_count == nullptr) return;
    *event_count =
        events != nullptr ? std::clamp<int>(*event_count, 0, static_cast<int>(setup.plan.event_count)) : 0;
    for (int i = 0; i < *event_count; ++i) {
        const auto total = region.total(setup.plan.events[i].column);
        events[i] = total ? quotient_as_double(*total, 1) : kNotANumber;
    }
}

void start_fortran(const char* tag, uint32_t length) { mark_begin(of_fortran(tag, length)); }
void stop_fortran(const char* tag, uint32_t length) { mark_end(of_fortran(tag, length)); }
void reset_fortran(const char* tag, uint32_t length) { reset(of_fortran(tag, length)); }
void get_fortran(const char* tag, int* event_count, Double* events, Double* seconds, int* calls,
                 uint32_t length) {
    get(of_fortran(tag, length), event_count, events, seconds, calls);
}

void take_over(Takeover& library) {
    // The library's Fortran spellings of these call them.
    for (const char* name : {"likwid_markerInit", "likwid_markerThreadInit", "likwid_markerRegisterRegion",
                             "likwid_markerNextGroup", "likwid_markerWriteFile", "likwid_markerClose"})
        library.replace(name, nothing);
    library.replace("likwid_markerStartRegion", start);
    library.replace("likwid_markerStopRegion", stop);
    library.replace("likwid_markerResetRegion", reset);
    library.replace("likwid_markerGetRegion", get);
    library.replace("likwid_markerstartregion_", start_fortran);
    library.replace("likwid_markerstopregion_", stop_fortran);
    library.replace("likwid_markerresetregion_", reset_fortran);
    library.replace("likwid_markergetregion_", get_fortran);
}

constexpr std::string_view kSigns[] = {"likwid_markerStartRegion"};

}  // namespace
}  // namespace likwid

constinit const Tool likwid_tool{"LIKWID", likwid::kSigns,
                                 [](const Settings& settings) { return settings.adapters.likwid; },
                                 likwid::take_over};

}  // namespace perfregion
