// A callback for a catalogue of event names, which needs no C++ runtime.
#pragma once
#include <string_view>

namespace perfregion {

// Refers to a callable, which must outlive it.
class NameVisitor {
public:
    template <class Visit>
    NameVisitor(const Visit& visit)  // NOLINT(google-explicit-constructor)
        : visit_(&visit), call_([](const void* callable, std::string_view name, std::string_view about) {
              (*static_cast<const Visit*>(callable))(name, about);
          }) {}

    void operator()(std::string_view name, std::string_view description) const {
        call_(visit_, name, description);
    }

private:
    const void* visit_;
    void (*call_)(const void*, std::string_view, std::string_view);
};

}  // namespace perfregion
