#include "cli/commands/functions/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "binary/patching/patchable.hpp"
#include "binary/search/caveats.hpp"
#include "cli/formats/text.hpp"

namespace perfregion {
namespace {

using binary::Candidate;
using binary::Method;

const char* word_for(Method method) {
    switch (method) {
    case Method::entry: return "entry";
    case Method::got: return "got";
    case Method::refused: break;
    }
    return "refused";
}

std::string remarks_on(const binary::Match& match, const Candidate& candidate,
                       const std::vector<binary::Caveat>& caveats) {
    std::string text;
    const auto add = [&](std::string_view remark) { (text += text.empty() ? "  # " : "; ") += remark; };
    if (const binary::Symbol* symbol = match.symbol) {
        if (binary::split_suffix(symbol->name()).text != symbol->name())
            add(fmt::format("clone {}", symbol->name()));
        if (symbol->is_old_version && symbol->version != nullptr)
            add(fmt::format("version {}", symbol->version));
    }
    if (match.function.is_ifunc) add("IFUNC");
    if (!candidate.reason.empty()) add(candidate.reason);
    if (candidate.misses_inner_calls) add("calls from its own file are not seen");
    for (const binary::Caveat& caveat : caveats) add(caveat.clause);
    return text;
}

}  // namespace

std::string listing_of(const binary::Object& object, const binary::Pattern& pattern,
                       const binary::Matches& matches, bool can_preload) {
    std::vector<Candidate> candidates;
    candidates.reserve(matches.size());
    for (const binary::Match& match : matches) {
        candidates.push_back(
            {.function = match.function, .reason = can_preload ? "" : "nothing can be preloaded"});
    }
    if (can_preload) binary::judge(object, candidates);

    struct Row {
        const binary::Match* match;
        const Candidate* candidate;
    };
    std::vector<Row> rows;
    rows.reserve(matches.size());
    for (const binary::Match& match : matches) rows.push_back({&match, &candidates[rows.size()]});
    std::ranges::stable_sort(rows, {}, [](const Row& row) { return std::string_view(row.match->region); });

    const auto refused =
        static_cast<size_t>(std::ranges::count(candidates, Method::refused, &Candidate::method));
    std::string text = fmt::format("{}: {} of {} can be hooked\n", as_printable(object.path()),
                                   rows.size() - refused, rows.size());
    if (!rows.empty()) text += fmt::format("  {:<7} {:>7}  {}\n", "hook", "bytes", "function");
    binary::Caveats caveats(object);
    for (const auto& [match, candidate] : rows) {
        // An IFUNC's size is its resolver's.
        const bool has_size = match->function.size != 0 && !match->function.is_ifunc;
        text += fmt::format(
            "  {:<7} {:>7}  {}\n", word_for(candidate->method),
            has_size ? std::to_string(match->function.size) : "-",
            as_printable(match->region + remarks_on(*match, *candidate, caveats.of(*match, pattern))));
    }
    return text;
}

}  // namespace perfregion
