// Keeps what different folders measured in different ways from passing for one figure.
#pragma once
#include <map>
#include <set>
#include <string>

#include "cli/recording/folders.hpp"

namespace perfregion {

class Agreement {
public:
    // Throws std::runtime_error if the process cannot be added to the earlier ones. An event whose name
    // they used for something else gets another, also among the folder's whole counts.
    void reconcile(RunFolder& folder, recorded::Process& process);

    std::vector<Warning> warnings(std::span<const RunFolder> folders) const;

private:
    struct Meaning {
        const RunFolder* folder;
        std::string canonical;
    };

    void require_same_model(const RunFolder& folder, const recorded::Process& process);
    void tell_events_apart(RunFolder& folder, recorded::Process& process);

    const RunFolder* first_ = nullptr;
    bool first_is_simulated_ = false;
    std::map<std::string, Meaning> meanings_;  // by the events' names
    std::set<std::string> renamed_;
    std::map<std::string, std::set<const RunFolder*>> askers_;  // by the events' names
    std::set<const RunFolder*> measuring_;
    std::set<bool> all_threads_;                                         // the settings that were seen
    std::set<std::pair<Thinning, std::vector<std::string>>> thinnings_;  // the default, and the rules
};

}  // namespace perfregion
