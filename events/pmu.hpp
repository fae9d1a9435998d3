// What the kernel says about its PMUs, in /sys/bus/event_source/devices or PERFREGION_SYSFS.
#pragma once
#include <optional>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"

namespace perfregion {

sys::File open_pmu_folder();

// Whether a user's text can be a PMU's, a field's or an event's file, and can lead nowhere else.
bool is_sysfs_name(std::string_view name);

class Pmu {
public:
    using Value = Text<256>;

    Pmu(const sys::File& devices, std::string_view name);

    explicit operator bool() const { return type_.has_value(); }
    std::string_view name() const { return name_.view(); }
    uint32_t type() const { return static_cast<uint32_t>(type_.value_or(0)); }

    // Only Intel's hybrid and Arm's core PMUs list their CPUs.
    Value cpus() const { return read("cpus"); }
    bool is_core() const { return name() == "cpu" || !cpus().empty(); }
    // Uncore and power PMUs name the one CPU that reads each package.
    bool is_shared() const { return !read("cpumask").empty(); }

    // Such as `config:0-7,32-35` and `event=0xcd,umask=0x1`; empty where there is none.
    Value field(std::string_view name) const { return read_in("format/", name); }
    Value event(std::string_view name) const {
        return is_event_name(name) ? read_in("events/", name) : Value();
    }

    template <class Visit>
    void for_each_field(Visit visit) const {
        for_each_entry(open_in(folder_.fd(), "format", kOpenFolder), visit);
    }
    template <class Visit>
    void for_each_event(Visit visit) const {
        for_each_entry(open_in(folder_.fd(), "events", kOpenFolder), [&](std::string_view name) {
            if (is_event_name(name)) visit(name);
        });
    }

private:
    // Beside an event lie NAME.scale, NAME.unit and the like.
    static bool is_event_name(std::string_view name) { return name.find('.') == std::string_view::npos; }

    Value read(const char* path) const;
    Value read_in(std::string_view folder, std::string_view name) const;

    Value name_;
    sys::File folder_;
    std::optional<uint64_t> type_;
};

template <class Visit>
void for_each_pmu(Visit visit) {
    const sys::File devices = open_pmu_folder();
    for_each_entry(devices, [&](std::string_view name) {
        if (const Pmu pmu(devices, name); pmu) visit(pmu);
    });
}

template <class Visit>
void for_each_core_pmu(Visit visit) {
    const sys::File devices = open_pmu_folder();
    for_each_entry(devices, [&](std::string_view name) {
        // A server has dozens of uncore PMUs, and each look is a system call.
        if (name.starts_with("uncore")) return;
        if (const Pmu pmu(devices, name); pmu && pmu.is_core()) visit(pmu);
    });
}

}  // namespace perfregion
