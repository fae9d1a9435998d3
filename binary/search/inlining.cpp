#include "binary/search/inlining.hpp"

#include <unordered_map>

#include "binary/names/quoted.hpp"
#include "binary/names/spelling.hpp"
#include "binary/search/glob.hpp"
#include "binary/search/matcher.hpp"

namespace perfregion::binary {
namespace {

class InlineWalk {
public:
    InlineWalk(const Object& object, std::span<const InlineQuery> queries) : object_(object) {
        for (const InlineQuery& query : queries) {
            const Matcher matcher(*query.pattern);
            wanted_.push_back({matcher, matcher.unqualified(), query.hosts});
        }
    }

    void walk(Dwarf_Die& parent, Dwarf_Die* host, int depth) {
        if (depth > kDeepestDie) return;
        for_each_child(parent, [&](Dwarf_Die& child) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_inlined_subroutine && host != nullptr) look_at(child, *host);
            walk(child, tag == DW_TAG_subprogram ? &child : host, depth + 1);
        });
    }

private:
    struct Wanted {
        Matcher matcher;
        std::string unqualified;
        NameList* hosts;
    };

    // A function is inlined many times, so each name is compared once.
    const std::vector<const Wanted*>& wanting(std::string_view name) {
        const auto [known, is_new] = by_name_.try_emplace(name);
        if (!is_new) return known->second;
        const std::string_view plain = without_last_template(name);
        for (const Wanted& wanted : wanted_) {
            if (glob_matches(wanted.unqualified, plain)) known->second.push_back(&wanted);
        }
        return known->second;
    }

    void look_at(Dwarf_Die& inlined, Dwarf_Die& host) {
        const char* name = text_of(inlined, DW_AT_name);
        if (name == nullptr) return;
        for (const Wanted* wanted : wanting(name)) {
            // C functions have no linkage name, and GCC gives none to a static C++ function.
            const char* symbol = text_of(inlined, DW_AT_linkage_name);
            if (symbol != nullptr && wanted->matcher.fit(Spellings(symbol)) == Fit::none) continue;
            const auto entry = entry_of(host);
            const auto function = entry ? object_.function_at(*entry) : std::nullopt;
            if (function && !function->symbols.empty())
                wanted->hosts->add(Spellings(function->symbols[0].name()).names().name);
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
    object.debug_info().for_each_unit([&](Unit& unit) {
        walk.walk(unit.entries, nullptr, 0);
        return true;
    });
}

void NameList::add(std::string_view name) {
    constexpr size_t kMost = 4;
    constexpr size_t kLongest = 80;
    const std::string shown =
        in_message(std::string(first_chars(name, kLongest)) + (name.size() > kLongest ? "..." : ""));
    if (std::ranges::find(names_, shown) != names_.end()) return;
    if (names_.size() == kMost) {
        has_more_ = true;
    } else {
        names_.push_back(shown);
    }
}

std::string NameList::text() const {
    std::string text;
    for (const std::string& name : names_) text.append(text.empty() ? "" : ", ").append(name);
    return has_more_ ? text + " and others" : text;
}

}  // namespace perfregion::binary
