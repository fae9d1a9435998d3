#include "cli/profile/chain_catalog.hpp"

namespace perfregion {
namespace {

bool is_in_marker_header(const Frame& frame) {
    return frame.inlined && std::filesystem::path(frame.file).filename() == "perfregion.h";
}

}  // namespace

std::vector<std::optional<size_t>> ChainCatalog::add(const recorded::Process& process) {
    std::map<std::pair<size_t, bool>, size_t> known;
    std::vector<std::optional<size_t>> chains;
    for (const recorded::Node& node : process.nodes) {
        chains.emplace_back();
        if (!node.callers) continue;
        const bool has_site = !traits_of(process.names[node.name].origin).is_hooked;
        const auto [entry, is_new] = known.try_emplace({*node.callers, has_site});
        if (is_new) entry->second = add_chain(process, process.callers[*node.callers], has_site);
        chains.back() = entry->second;
    }
    return chains;
}

// An inlined function counts as a frame, so the outermost addresses may not be needed.
size_t ChainCatalog::add_chain(const recorded::Process& process, const recorded::Callers& callers,
                               bool has_site) {
    CallChain chain;
    std::vector<Place> places;
    for (const recorded::CodeAddress& address : callers.addresses) {
        const recorded::Module module =
            address.module ? process.modules[*address.module] : recorded::Module{};
        for (const Frame& frame : symbolizer_.frames_at(module, address.offset)) {
            if (has_site && !chain.site) {
                if (is_in_marker_header(frame)) continue;
                chain.site = frame;
            } else {
                if (chain.callers.size() == callers.wanted) break;
                chain.callers.push_back(frame);
            }
            places.emplace_back(module.path, module.build_id, address.offset);
        }
    }
    const auto [entry, is_new] = by_places_.try_emplace({has_site, std::move(places)}, chains_.size());
    if (is_new) chains_.push_back(std::move(chain));
    return entry->second;
}

void ChainCatalog::finish(Profile& profile) {
    profile.chains = std::move(chains_);
    for (const std::string& problem : symbolizer_.problems())
        profile.warnings.push_back({"symbols", problem});
}

}  // namespace perfregion
