// `perfregion doctor`.
#pragma once
#include <string>

namespace perfregion {

struct DoctorOptions {};

inline constexpr const char* kDoctorExamples =
    R"(It changes nothing. The exit status is 1 if hardware events cannot be counted, and otherwise 0.

Examples:
  perfregion doctor
  taskset -c 0-7 perfregion doctor)";

struct Diagnosis {
    std::string text;
    bool has_problem = false;
};

Diagnosis diagnose();

}  // namespace perfregion
