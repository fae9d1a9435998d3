#include "cli/commands/functions/loop_listing.hpp"

#include <fmt/format.h>

#include "binary/loops/object_loops.hpp"
#include "binary/probes/probeable.hpp"
#include "cli/formats/text.hpp"

namespace perfregion {
namespace {

using binary::LoopCopy;

class LoopLister {
public:
    LoopLister(const binary::Object& object, bool can_preload)
        : loops_(object), judge_(object), can_preload_(can_preload) {}

    void add(const binary::Match& match) {
        const binary::FunctionLoops& found = loops_.of(match.function);
        if (found.loops.empty() && found.graph.doubt.empty()) return;
        text_ += as_printable(match.region) + (found.loops.empty() ? "  # " + found.graph.doubt : "") + '\n';
        add_loops_within({match.function, &found, 0}, std::nullopt, 0);
    }

    std::string finish() const {
        return fmt::format(
            "{}: {} of {} loops can be probed\n{}", as_printable(loops_.object().path()), probed_, count_,
            count_ == 0 ? text_ : fmt::format("  {:<7}  {:<9}  {}\n{}", "probe", "address", "loop", text_));
    }

private:
    void add_loops_within(LoopCopy copy, std::optional<size_t> parent, size_t depth) {
        const std::vector<binary::Loop>& loops = copy.among->loops;
        std::vector<size_t> children;
        for (size_t i = 0; i < loops.size(); ++i) {
            if (loops[i].parent == parent) children.push_back(i);
        }
        std::ranges::sort(children, {}, [&](size_t i) { return loops[i].header; });
        for (const size_t index : children) {
            copy.index = index;
            add_row(copy, depth);
            add_loops_within(copy, index, depth + 1);
        }
    }

    void add_row(const LoopCopy& copy, size_t depth) {
        const binary::ProbedFunction probed = judge_.probe(copy.function, *copy.among, {copy.index}, 0);
        const bool is_refused = probed.loops.empty() || !can_preload_;
        ++count_;
        probed_ += is_refused ? 0 : 1;

        std::string remarks;
        const auto remark = [&](std::string_view clause) {
            (remarks += remarks.empty() ? "  # " : "; ") += clause;
        };
        const binary::LoopName& name = copy.loop().name;
        if (name.statement != nullptr && name.statement->lines.count() > 1)
            remark(fmt::format("to line {}", name.statement->lines.last));
        if (name.scope != 0)
            remark(fmt::format("inlined from {}", copy.among->map.scopes[name.scope].function));
        if (is_refused) remark(can_preload_ ? probed.refusals.begin()->second : "nothing can be preloaded");
        if (!is_refused && !copy.loop().doubt.empty()) remark("only by its address: " + copy.loop().doubt);
        const char* how = is_refused ? "refused" : probed.copied.empty() ? "edges" : "copy";
        text_ += fmt::format("  {:<7}  {:<#9x}  {:{}}{}\n", how, copy.address(), "", 2 * depth,
                             as_printable(binary::loop_pattern(loops_.object(), copy) + remarks));
    }

    binary::ObjectLoops loops_;
    binary::LoopJudge judge_;
    bool can_preload_;
    std::string text_;
    size_t count_ = 0;
    size_t probed_ = 0;
};

}  // namespace

std::string loop_listing_of(const binary::Object& object, const binary::Matches& matches, bool can_preload) {
    if (const char* obstacle = binary::obstacle_to_loops(object)) throw std::runtime_error(obstacle);
    std::vector<const binary::Match*> by_name;
    for (const binary::Match& match : matches) {
        if (!match.function.is_ifunc && match.function.size != 0) by_name.push_back(&match);
    }
    std::ranges::stable_sort(by_name, {}, &binary::Match::region);
    LoopLister lister(object, can_preload);
    for (const binary::Match* match : by_name) lister.add(*match);
    return lister.finish();
}

}  // namespace perfregion
