#include "cli/recording/agreement.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace perfregion {

void Agreement::reconcile(RunFolder& folder, recorded::Process& process) {
    // A plan speaks only for what its launcher counted itself.
    if (process.threads.empty() && (process.header.pid != 0 || folder.manifest.whole.empty())) return;
    require_same_model(folder, process);
    tell_events_apart(folder, process);
    measuring_.insert(&folder);
    for (const recorded::Event& event : process.events) askers_[event.name].insert(&folder);
    if (process.threads.empty()) return;
    all_threads_.insert(process.counts_all_threads());
    std::vector<std::string> rules;
    for (const recorded::Rule& rule : process.rules) {
        if (thins(rule.option)) rules.push_back(flag_of(rule.option) + rule.text);
    }
    thinnings_.emplace(process.default_thinning(), std::move(rules));
}

void Agreement::require_same_model(const RunFolder& folder, const recorded::Process& process) {
    const bool is_simulated = process.header.mode == layout::Mode::simulate;
    if (first_ == nullptr) {
        first_ = &folder;
        first_is_simulated_ = is_simulated;
    }
    if (first_ == &folder) return;
    const auto refuse = [&](std::string_view difference) {
        throw std::runtime_error(fmt::format("{} and {} cannot be added up, as {}: report on each alone",
                                             first_->path.string(), folder.path.string(), difference));
    };
    if (is_simulated != first_is_simulated_) refuse("one is simulated and the other measured");
    if (is_simulated && folder.manifest.cache != first_->manifest.cache)
        refuse("they simulate different caches");
}

void Agreement::tell_events_apart(RunFolder& folder, recorded::Process& process) {
    for (recorded::Event& event : process.events) {
        if (event.column == layout::kNoColumn) continue;
        const Meaning& first =
            meanings_.try_emplace(event.name, Meaning{&folder, event.canonical}).first->second;
        if (first.folder == &folder || first.canonical == event.canonical) continue;
        const std::string name = fmt::format("{} ({})", event.name, event.canonical);
        for (WholeCount& count : folder.manifest.whole) {
            if (count.event == event.name) count.event = name;
        }
        renamed_.insert(
            fmt::format("{} is {} in some processes and {} in others, so the latter is shown apart",
                        event.name, first.canonical, event.canonical));
        event.name = name;
    }
}

std::vector<Warning> Agreement::warnings(std::span<const RunFolder> folders) const {
    std::vector<Warning> warnings;
    if (all_threads_.size() > 1) {
        warnings.push_back({"mixed",
                            "only some processes have --all-threads, and the regions of the others count one "
                            "thread: give it to all or none"});
    }
    if (measuring_.size() < 2) return warnings;
    for (const std::string& message : renamed_) warnings.push_back({"mixed", message});
    std::string uneven;
    for (const auto& [name, askers] : askers_) {
        if (askers.size() != measuring_.size()) uneven += (uneven.empty() ? "" : ", ") + name;
    }
    if (!uneven.empty()) {
        warnings.push_back(
            {"mixed", fmt::format("only some of the recordings or ranks have {}, so totals over them "
                                  "all are partial: give each the same --events",
                                  uneven)});
    }
    if (thinnings_.size() > 1) {
        warnings.push_back({"mixed",
                            "the recordings or ranks differ in --skip or --every, of which the largest are "
                            "shown: they weigh unevenly in the totals"});
    }
    for (size_t i = 1; i < folders.size(); ++i) {
        const bool is_top = folders[i].recording != folders[i - 1].recording;
        if (!is_top || folders[i].manifest.command == folders.front().manifest.command) continue;
        warnings.push_back({"mixed", fmt::format("{} is of another command than {}, whose command is shown",
                                                 folders[i].path.string(), folders.front().path.string())});
        break;
    }
    return warnings;
}

}  // namespace perfregion
