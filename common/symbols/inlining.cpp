#include "common/symbols/inlining.hpp"

#include "common/base/strings.hpp"
#include "common/symbols/dies.hpp"
#include "common/symbols/glob.hpp"
#include "common/symbols/matcher.hpp"

namespace perfregion::symbols {
namespace {

class Search {
public:
    Search(const Object& object, const Pattern& pattern, InlinedInto& hosts)
        : object_(object), matcher_(pattern), unqualified_(matcher_.unqualified()), hosts_(hosts) {}

    void walk(Dwarf_Die& parent, Dwarf_Die* host, int depth) {
        if (depth > kDeepestDie) return;
        for_each_child(parent, [&](Dwarf_Die& child) {
            const int tag = libdw()->dwarf_tag(&child);
            if (tag == DW_TAG_inlined_subroutine && host != nullptr && is_wanted(child)) note(*host);
            walk(child, tag == DW_TAG_subprogram ? &child : host, depth + 1);
        });
    }

private:
    [[gnu::noinline]] bool is_wanted(Dwarf_Die& die) const {
        const char* name = text_of(die, DW_AT_name);
        if (name == nullptr || !glob_matches(unqualified_.view(), without_last_template(name))) return false;
        // C functions have no linkage name, and GCC gives none to a static C++ function.
        const char* symbol = text_of(die, DW_AT_linkage_name);
        return symbol == nullptr || matcher_.fit(symbol, Demangled(symbol)) != Fit::none;
    }

    [[gnu::noinline]] void note(Dwarf_Die& host) {
        const auto entry = entry_of(host);
        const auto function = entry ? object_.function_at(*entry) : std::nullopt;
        if (!function || function->symbols.empty()) return;
        hosts_.add(Demangled(split_suffix(function->symbols[0].name()).text).name.view());
    }

    const Object& object_;
    Matcher matcher_;
    Name unqualified_;
    InlinedInto& hosts_;
};

}  // namespace

void InlinedInto::look_in(const Object& object, const Pattern& pattern) {
    if (object.dwarf() == nullptr) return;
    Search search(object, pattern, *this);
    for_each_unit(object.dwarf(), [&](Dwarf_Die& unit) {
        search.walk(unit, nullptr, 0);
        return !has_more_;
    });
}

void InlinedInto::add(std::string_view name) {
    constexpr size_t kLongest = 80;
    const Text<88> shown(
        in_quotes(Text<88>(first_chars(name, kLongest), name.size() > kLongest ? "..." : "").view()));
    for (size_t i = 0; i < count_; ++i) {
        if (names_[i].view() == shown.view()) return;
    }
    if (count_ == kMost) {
        has_more_ = true;
    } else {
        names_[count_++] = shown;
    }
}

Text<400> InlinedInto::list() const {
    Text<400> text;
    for (size_t i = 0; i < count_; ++i) text.append(i == 0 ? "" : ", ", names_[i]);
    return text.append(has_more_ ? " and others" : "");
}

}  // namespace perfregion::symbols
