#include "binary/search/inlining.hpp"

#include <unordered_map>

#include "binary/names/spelling.hpp"
#include "binary/search/matcher.hpp"
#include "common/base/glob.hpp"

namespace perfregion::binary {
namespace {

class InlineWalk {
public:
    InlineWalk(const Object& object, std::span<const InlineQuery> queries) : object_(object) {
        for (const InlineQuery& query : queries) {
            const Matcher matcher(*query.pattern);
            wanted_.push_back({matcher, matcher.unqualified(), query.fate});
        }
    }

    void walk(Dwarf_Die& parent, Dwarf_Die* host, int depth) {
        if (depth > kDeepestDie) return;
        for_each_child(parent, [&](Dwarf_Die& child) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_inlined_subroutine && host != nullptr) look_at(child, host);
            if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0)
                look_at(child, nullptr);
            walk(child, tag == DW_TAG_subprogram ? &child : host, depth + 1);
        });
    }

private:
    struct Wanted {
        Matcher matcher;
        std::string unqualified;
        Fate* fate;
    };

    // A function is inlined many times, so each name is compared once.
    const std::vector<const Wanted*>& wanting(std::string_view name) {
        const auto [known, is_new] = by_name_.try_emplace(name);
        if (!is_new) return known->second;
        const std::string_view plain = without_last_template(name);
        for (const Wanted& wanted : wanted_) {
            if (glob_matches(wanted.unqualified, plain) ||
                (object_.has_fortran() && equal_ignoring_case(wanted.unqualified, plain)))
                known->second.push_back(&wanted);
        }
        return known->second;
    }

    // `host` is null for a definition.
    void look_at(Dwarf_Die& function, Dwarf_Die* host) {
        const char* name = text_of(function, DW_AT_name);
        if (name == nullptr) return;
        for (const Wanted* wanted : wanting(name)) {
            // C functions have no linkage name, and GCC gives none to a static C++ function.
            const char* symbol = text_of(function, DW_AT_linkage_name);
            if (symbol != nullptr &&
                wanted->matcher.fit(Spellings(symbol, object_.has_fortran())) == Fit::none)
                continue;
            if (host == nullptr) {
                wanted->fate->is_defined |=
                    symbol != nullptr || wanted->matcher.fit(Spellings(name)) != Fit::none;
                continue;
            }
            const auto entry = entry_of(*host);
            const auto holder = entry ? object_.function_at(*entry) : std::nullopt;
            if (holder && !holder->symbols.empty())
                wanted->fate->hosts.add(Spellings(holder->symbols[0].name()).names().name);
        }
    }

    const Object& object_;
    std::vector<Wanted> wanted_;
    std::unordered_map<std::string_view, std::vector<const Wanted*>> by_name_;
};

}  // namespace

void find_inlined(const Object& object, std::span<const InlineQuery> queries) {
    if (queries.empty()) return;
    InlineWalk walk(object, queries);
    object.debug_info().for_each_unit([&](Unit& unit) { walk.walk(unit.entries, nullptr, 0); });
}

}  // namespace perfregion::binary
