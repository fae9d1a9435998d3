#include "events/native.hpp"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#include <cstdlib>

#include "common/base/installation.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

// Loaded on first use, since its tables take milliseconds to relocate and few runs name a native event.
class Libpfm {
public:
    Libpfm() : handle_(dlopen(kLibpfmName, RTLD_NOW | RTLD_LOCAL)) {
        decltype(&pfm_initialize) initialize = nullptr;
        usable_ = handle_ != nullptr && bind(initialize, "pfm_initialize") &&
                  bind(encode, "pfm_get_os_event_encoding") && bind(pmu_info, "pfm_get_pmu_info") &&
                  bind(next_event, "pfm_get_event_next") && bind(event_info, "pfm_get_event_info") &&
                  bind(attribute_info, "pfm_get_event_attr_info") && initialize() == PFM_SUCCESS;
    }

    explicit operator bool() const { return usable_; }

    decltype(&pfm_get_os_event_encoding) encode = nullptr;
    decltype(&pfm_get_pmu_info) pmu_info = nullptr;
    decltype(&pfm_get_event_next) next_event = nullptr;
    decltype(&pfm_get_event_info) event_info = nullptr;
    decltype(&pfm_get_event_attr_info) attribute_info = nullptr;

private:
    template <class Function>
    bool bind(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(handle_, name));
        return function != nullptr;
    }

    void* handle_;
    bool usable_ = false;
};

void append_lower_case(EventName& to, std::string_view text) {
    for (const char c : text) to.append(lower_case(c));
}

// From `pmu::EVENT:UMASK:c=2:i=0:u=1...`, keeping the settings that change what is counted.
EventName in_perf_spelling(std::string_view full) {
    if (const size_t at = full.find("::"); at != std::string_view::npos) full = after_chars(full, at + 2);
    EventName name;
    append_lower_case(name, take_field(full, ':'));
    while (!full.empty()) {
        const std::string_view attribute = take_field(full, ':');
        std::string_view value = attribute;
        const std::string_view key = take_field(value, '=');
        const bool is_mode = key == "u" || key == "k" || key == "h" || key == "mg" || key == "mh";
        if (is_mode || value == "0") continue;
        append_lower_case(name.append(value.empty() ? '.' : ':'), attribute);
    }
    return name;
}

void visit_event(const Libpfm& pfm, int index, std::string_view only, NameVisitor visit) {
    pfm_event_info_t event{};
    event.size = sizeof event;
    if (pfm.event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS) return;
    if (!only.empty() && !equal_ignoring_case(only, event.name)) return;
    EventName stem;
    append_lower_case(stem, event.name);
    bool needs_umask = false;
    bool has_default = false;
    for (int at = 0; at < event.nattrs; ++at) {
        pfm_event_attr_info_t attribute{};
        attribute.size = sizeof attribute;
        if (pfm.attribute_info(index, at, PFM_OS_NONE, &attribute) != PFM_SUCCESS) continue;
        if (attribute.type != PFM_ATTR_UMASK) continue;
        needs_umask = true;
        has_default |= attribute.is_dfl != 0;
        EventName name(stem, '.');
        append_lower_case(name, attribute.name);
        visit(name.view(), attribute.desc != nullptr ? attribute.desc : "");
    }
    if (!needs_umask || has_default) visit(stem.view(), event.desc != nullptr ? event.desc : "");
}

}  // namespace

NativeResult encode_native(const char* name, Event& event) {
    const Libpfm pfm;
    if (!pfm) return NativeResult::no_library;
    CounterSpec& counter = event.counter;
    perf_event_attr attr{};
    char* full_name = nullptr;
    pfm_perf_encode_arg_t request{};
    request.attr = &attr;
    request.fstr = &full_name;
    request.size = sizeof request;
    const int modes = (counter.exclude_user ? 0 : PFM_PLM3) | (counter.exclude_kernel ? 0 : PFM_PLM0);
    const int result = pfm.encode(name, modes, PFM_OS_PERF_EVENT, &request);
    if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL) return NativeResult::unknown_name;
    if (result != PFM_SUCCESS) return NativeResult::bad_attribute;

    counter = {attr.config,
               attr.config1,
               attr.config2,
               attr.type,
               0,
               attr.exclude_user != 0,
               attr.exclude_kernel != 0};
    event.canonical = in_perf_spelling(full_name != nullptr ? full_name : name);
    std::free(full_name);
    return NativeResult::encoded;
}

void for_each_native_name(std::string_view only, NameVisitor visit) {
    const Libpfm pfm;
    if (!pfm) return;
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
        pfm_pmu_info_t pmu{};
        pmu.size = sizeof pmu;
        if (pfm.pmu_info(static_cast<pfm_pmu_t>(id), &pmu) != PFM_SUCCESS) continue;
        if (pmu.is_present == 0 || pmu.type != PFM_PMU_TYPE_CORE) continue;
        for (int index = pmu.first_event; index != -1; index = pfm.next_event(index)) {
            visit_event(pfm, index, only, visit);
        }
    }
}

}  // namespace perfregion
