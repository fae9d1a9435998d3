#include "cli/commands/doctor/doctor.hpp"

#include <fmt/format.h>

#include "cli/commands/doctor/finding.hpp"
#include "cli/formats/hanging.hpp"

namespace perfregion {

Diagnosis diagnose() {
    constexpr size_t kIndent = 25;
    constexpr const char* kWords[] = {"ok", "note", "problem"};
    Diagnosis diagnosis;
    for (const std::vector<Finding>& findings : {examine_counters(), examine_system(), examine_features()}) {
        for (const Finding& finding : findings) {
            const std::string label =
                fmt::format("{:9}{}", kWords[static_cast<int>(finding.health)], finding.subject);
            diagnosis.text += hanging(label, finding.text, kIndent);
            // Never wrapped, so that they can be pasted.
            for (const std::string& fix : finding.fixes)
                diagnosis.text += std::string(kIndent + 2, ' ') + as_printable(fix) + '\n';
            diagnosis.has_problem |= finding.health == Health::problem;
        }
    }
    return diagnosis;
}

}  // namespace perfregion
