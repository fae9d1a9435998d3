#include "cli/profile/hot_catalog.hpp"

#include <fmt/format.h>

#include "binary/names/demangle.hpp"
#include "binary/names/suffixes.hpp"
#include "binary/patching/patchable.hpp"
#include "binary/search/addresses.hpp"
#include "cli/profile/saturating.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

using Code = recorded::HotCount::Code;

// Where it could not be measured. It is that of a timer's interrupt in a VM.
constexpr uint64_t kAssumedSampleNanoseconds = 20'000;
constexpr size_t kJudgedFunctions = 20;
constexpr double kNotableModuleShare = 0.05;

// Only for the files that hold much of the first event, and have no line at all.
std::optional<Warning> no_lines_warning(const Hot& hot) {
    std::map<std::string_view, std::pair<uint64_t, bool>>
        modules;  // their counts, and whether they have lines
    for (const auto& [site, count] : hot.counts) {
        add_to(modules[site.module].first, count);
        modules[site.module].second |= site.line != 0;
    }
    std::string names;
    const double notable = kNotableModuleShare * static_cast<double>(hot.total());
    for (const auto& [module, sum] : modules) {
        if (module.empty() || sum.second || static_cast<double>(sum.first) < notable) continue;
        names.append(names.empty() ? "" : ", ").append(file_name_of(module));
    }
    if (names.empty()) return std::nullopt;
    return Warning{"no-lines",
                   fmt::format("no lines for {}: build with -g, or install its debug symbols", names)};
}

HookAdvice advice_for(const binary::Object& object, const binary::Candidate& candidate) {
    if (candidate.method == binary::Method::refused || candidate.misses_inner_calls)
        return {"", candidate.reason};
    if (candidate.function.symbols.empty())
        return {binary::name_of_address(object, candidate.function.address), ""};
    const std::string name =
        binary::Demangled(binary::split_suffix(candidate.function.symbols[0].name()).text).name;
    return {name + binary::library_suffix(object), ""};
}

}  // namespace

std::vector<double> HotCatalog::add(std::span<const recorded::HotCounts> all,
                                    std::span<const recorded::Node> nodes, std::span<const size_t> regions,
                                    Profile& profile) {
    const recorded::Module no_module;
    std::vector<double> added(nodes.size());
    for (const recorded::HotCounts& hot : all) {
        for (const std::string& event : hot.events) {
            Hot& whole = hot_in(profile.hot, event, hot.is_exact);
            whole.period = std::max(whole.period, hot.period);
        }
        has_all_threads_ = has_all_threads_ || hot.has_all_threads;
        const uint64_t cost = hot.is_exact ? 0 : hot.cost.value_or(kAssumedSampleNanoseconds);
        for (const recorded::HotCount& count : hot.counts) {
            const recorded::Module& module = count.module ? (*hot.modules)[*count.module] : no_module;
            const Site site = count.code == Code::program
                                  ? names_.site_at(module, count.address)
                                  : Site{count.code == Code::unattributed ? "[unattributed]" : "[kernel]"};
            // Exact counts leave out as much of the marker header as calibration does.
            const bool is_ours =
                count.code == Code::ours || (!hot.is_exact && file_name_of(site.file) == "perfregion.h");
            const auto add_to_hot = [&](HotByEvent& sums) {
                Hot& sum = hot_in(sums, hot.events[count.event], hot.is_exact);
                add_to(count.code == Code::lost ? sum.lost
                       : is_ours                ? sum.ours
                                                : sum.counts[site],
                       count.count);
            };
            add_to_hot(profile.hot);
            const double nanoseconds = static_cast<double>(cost) * static_cast<double>(count.count);
            if (!hot.is_exact) {
                CallsAndTime& sampling =
                    profile.sampling_cost ? *profile.sampling_cost : profile.sampling_cost.emplace();
                add_to(sampling.calls, count.count);
                add_to(sampling.nanoseconds, at_least_zero(rounded(nanoseconds)));
            }
            if (count.module && count.event == 0) {
                Address& hottest = hottest_[site.of_function()];
                if (count.count > hottest.count) hottest = {module, count.address, count.count};
            }
            const auto node = std::ranges::lower_bound(nodes, count.node, {}, &recorded::Node::offset);
            if (node == nodes.end() || node->offset != count.node) continue;
            add_to_hot(profile.regions[regions[node - nodes.begin()]].hot);
            added[node - nodes.begin()] += nanoseconds;
        }
    }
    for (size_t i = nodes.size(); i-- > 0;) {
        if (const auto parent = nodes[i].parent) added[*parent] += added[i];
    }
    return added;
}

// An inlined function is measured by the one that it lies in.
void HotCatalog::find_hooks(Profile& profile) {
    RankedSites functions = functions_of(profile.hot.front());
    functions.resize(std::min(functions.size(), kJudgedFunctions));
    std::map<const binary::Object*, std::pair<std::vector<Site>, std::vector<binary::Candidate>>> by_object;
    for (const auto& [site, count] : functions) {
        const auto hottest = hottest_.find(site);
        const binary::Object* object =
            hottest == hottest_.end() ? nullptr : symbolizer_.object_of(hottest->second.module);
        const auto function = object != nullptr ? object->function_at(hottest->second.address) : std::nullopt;
        if (!function) continue;
        by_object[object].first.push_back(site);
        by_object[object].second.push_back({*function});
    }
    for (auto& [object, entry] : by_object) {
        auto& [sites, candidates] = entry;
        const bool is_static = object->is_static_program();
        std::string obstacle = is_static ? "static program" : "";
        try {
            object->require_native();
            if (!is_static) binary::judge(*object, candidates);
        } catch (const binary::Unreadable& error) {
            obstacle = error.what();
        }
        for (size_t i = 0; i < sites.size(); ++i)
            profile.hook_advice[sites[i]] =
                obstacle.empty() ? advice_for(*object, candidates[i]) : HookAdvice{"", obstacle};
    }
}

void HotCatalog::finish(Profile& profile) {
    if (profile.hot.empty()) return;
    if (profile.threads.empty()) find_hooks(profile);
    if (!has_all_threads_) {
        profile.warnings.push_back(
            {"marked-threads",
             "without a launcher, only threads that reached a marker were sampled, from then on: "
             "for the whole program, use `perfregion run --hot`"});
    }
    for (Warning& warning : names_.finish()) profile.warnings.push_back(std::move(warning));
    if (auto warning = no_lines_warning(profile.hot.front())) profile.warnings.push_back(std::move(*warning));
}

}  // namespace perfregion
