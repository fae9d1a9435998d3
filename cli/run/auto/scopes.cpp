#include "cli/run/auto/scopes.hpp"

#include <fmt/format.h>

#include "binary/code/native.hpp"
#include "binary/patching/patchable.hpp"
#include "binary/search/addresses.hpp"
#include "binary/search/search.hpp"

namespace perfregion::automatic {
namespace {

// Each of an interpreter's many handlers leads back to the others. Those cycles are no loops of the source,
// and the second run would start seconds late for finding them.
bool is_interpreter(const binary::FlowGraph& graph) {
    constexpr size_t kMostTableEdges = 128;
    size_t edges = 0;
    for (const binary::Node& node : graph.nodes) {
        if (node.flow == binary::Flow::indirect_jump) edges += node.out.size();
    }
    return edges > kMostTableEdges;
}

}  // namespace

ScopeReader::ScopeReader(const std::string& path, FileSamples samples)
    : object_(path),
      loops_(object_),
      nameless_(object_),
      loop_judge_(object_),
      has_loops_(binary::obstacle_to_loops(object_) == nullptr),
      samples_(std::move(samples)) {
    object_.require_native();
    if (object_.is_static_program()) obstacle_ = "it is in a static program";
    if (binary::is_go(object_.file())) obstacle_ = "it is in a Go program";
    has_loops_ = has_loops_ && obstacle_.empty();
}

double ScopeReader::passes(const Witnesses& witnesses) const {
    return estimate_passes(witnesses, samples_.counts, samples_.nanoseconds);
}

const binary::FunctionLoops& ScopeReader::loops_of(const binary::Function& function) {
    const auto [entry, is_new] = without_loops_.try_emplace(function.address);
    std::optional<binary::FunctionLoops>& without_loops = entry->second;
    if (is_new && nameless_.objection(function) != nullptr) {
        without_loops.emplace();
    } else if (is_new) {
        if (!graphs_) graphs_.emplace(object_);
        binary::FlowGraph graph = graphs_->graph_of(function);
        if (is_interpreter(graph)) without_loops.emplace().graph = std::move(graph);
    }
    return without_loops ? *without_loops : loops_.of(function);
}

// A name that has namesakes, clones or overloads would hook those too, of which we know nothing.
Scope ScopeReader::named(const binary::Function& function) const {
    const std::string address = binary::name_of_address(object_, function.address);
    const std::string name = binary::function_pattern(object_, function) + binary::library_suffix(object_);
    Scope scope{false, address, address, "", 0};
    if (function.symbols.empty()) return scope;
    binary::Search search({binary::Pattern(name), binary::Pattern(address)});
    const std::vector<binary::Matches> found = search.look_in(object_);
    const bool is_unique = found[0].size() == 1 && found[0][0].function.address == function.address;
    const binary::Matches& matches = found[is_unique ? 0 : 1];
    if (is_unique) scope.pattern = name;
    if (!matches.empty()) scope.region = matches[0].region;
    return scope;
}

std::vector<Described> ScopeReader::describe(std::span<const binary::Function> functions) {
    std::vector<binary::Candidate> candidates;
    for (const binary::Function& function : functions) candidates.push_back({function});
    if (obstacle_.empty()) binary::judge(object_, candidates);

    std::vector<Described> all;
    for (const binary::Candidate& candidate : candidates) {
        auto& [scope, rounds] = all.emplace_back(Described{named(candidate.function), {}});
        if (has_loops_) {
            const binary::FunctionLoops& found = loops_of(candidate.function);
            scope.calls = passes(witnesses_of_function(found));
            if (!found.nest.innermost.empty()) rounds = rounds_of_function(found, samples_);
            if (!returns(found.graph)) scope.obstacle = "it never returns";
        } else {
            scope.calls =
                passes(first_instructions(candidate.function, binary::native::kInstructionAlignment));
        }
        const bool is_hookable = candidate.method != binary::Method::refused && !candidate.misses_inner_calls;
        if (!is_hookable) scope.obstacle = obstacle_.empty() ? candidate.reason : obstacle_;
    }
    return all;
}

std::vector<binary::LoopCopy> ScopeReader::loops_around(const binary::Function& function, uint64_t address) {
    std::vector<binary::LoopCopy> copies;
    if (!has_loops_ || loops_of(function).loops.empty()) return copies;
    const std::optional<binary::LoopCopy> innermost = loops_.at(address);
    if (!innermost) return copies;
    for (std::optional index = innermost->index; index; index = copies.back().loop().parent)
        copies.push_back({innermost->function, innermost->among, *index});
    return copies;
}

std::optional<std::pair<std::string, binary::LoopMatch>> ScopeReader::line_of(const binary::LoopCopy& copy) {
    const binary::LoopName& name = copy.loop().name;
    if (name.line == 0) return std::nullopt;
    const std::string& path = name.file->path;
    for (size_t slash = path.size(); slash != 0 && slash != std::string::npos;) {
        slash = path.rfind('/', slash - 1);
        std::string pattern = fmt::format("{}:{}", path.substr(slash + 1), name.line);
        if (!binary::is_searched_for(binary::LoopPattern(pattern), object_))
            pattern += binary::library_suffix(object_);
        binary::LoopMatch match = loops_.match(binary::LoopPattern(pattern));
        const auto is_it = [&](const binary::LoopCopy& other) { return &other.loop() == &copy.loop(); };
        if (std::ranges::any_of(match.copies, is_it)) return std::pair(pattern, std::move(match));
    }
    return std::nullopt;
}

std::string ScopeReader::refusal_of(const binary::LoopCopy& copy) const {
    const binary::ProbedFunction probed = loop_judge_.probe(copy.function, *copy.among, {copy.index}, 0);
    return probed.refusals.empty() ? "" : probed.refusals.begin()->second;
}

// An outermost loop runs at most once in a call, and a function often has more witnesses.
double ScopeReader::runs_of(const binary::LoopCopy& copy) const {
    const double runs = passes(witnesses_of_loop(*copy.among, copy.index));
    return copy.loop().parent ? runs : std::min(runs, passes(witnesses_of_function(*copy.among)));
}

Described ScopeReader::describe(const binary::LoopCopy& copy) {
    const auto scope_of = [&](const std::string& pattern, std::span<const binary::LoopCopy> copies) {
        Described loop{{true, pattern, binary::LoopPattern(pattern).region(), "", 0},
                       rounds_of_loop(*copy.among, copy.index, samples_)};
        double by_rounds = 0;
        for (const binary::LoopCopy& each : copies) {
            loop.scope.calls += runs_of(each);
            by_rounds += rounds_of_loop(*each.among, each.index, samples_).passes();
            if (loop.scope.obstacle.empty()) loop.scope.obstacle = refusal_of(each);
        }
        loop.scope.calls = std::max(loop.scope.calls, by_rounds);
        return loop;
    };
    if (const auto line = line_of(copy)) {
        Described all_copies = scope_of(line->first, line->second.copies);
        if (all_copies.scope.obstacle.empty()) return all_copies;
    }
    // An address names the innermost loop there, and two loops may share a header.
    std::vector<uint64_t> addresses{copy.address()};
    for (const binary::NodeId id : copy.loop().nodes) addresses.push_back(copy.among->graph[id].address);
    for (const uint64_t address : addresses) {
        const std::optional<binary::LoopCopy> named = loops_.at(address);
        if (named && &named->loop() == &copy.loop())
            return scope_of(binary::name_of_address(object_, address), {&copy, 1});
    }
    Described nameless = scope_of(binary::name_of_address(object_, copy.address()), {});
    nameless.scope.obstacle = "it has no instruction of its own";
    return nameless;
}

}  // namespace perfregion::automatic
