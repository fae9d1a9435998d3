#include "events/pmu.hpp"

#include "common/settings/settings.hpp"

namespace perfregion {

sys::File open_pmu_folder() {
    const std::string_view chosen = environment_value(variable::kSysfs);  // ends where its entry does
    return {chosen.empty() ? "/sys/bus/event_source/devices" : chosen.data(), kOpenFolder};
}

bool is_sysfs_name(std::string_view name) {
    return !name.empty() && name.front() != '.' &&
           std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~' && c != '/'; });
}

Pmu::Pmu(const sys::File& devices, std::string_view name)
    : name_(name),
      folder_(open_in(devices.fd(), is_sysfs_name(name) ? name_.c_str() : "", kOpenFolder)),
      type_(parse_unsigned(read("type").view())) {}

Pmu::Value Pmu::read(const char* path) const {
    char buffer[255];
    return Value(trimmed(read_start(open_in(folder_.fd(), path, O_RDONLY | O_NONBLOCK), buffer)));
}

Pmu::Value Pmu::read_in(std::string_view folder, std::string_view name) const {
    return is_sysfs_name(name) ? read(Value(folder, name).c_str()) : Value();
}

}  // namespace perfregion
