// Searches a file's symbols, and names the regions.
#include <algorithm>

#include "common/symbols/matcher.hpp"
#include "common/symbols/pattern.hpp"

namespace perfregion::symbols {
namespace {

uint64_t hash_of(std::string_view text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return hash;
}

// The functions that have been seen, to tell which of them need more than a name.
class Namesakes {
public:
    void add(const Stem& stem, const Demangled& names) {
        seen_.add({hash_of(names.name.view()), hash_of(names.parameters.view()), stem.is_part});
    }
    void finish() { std::ranges::sort(seen_, {}, &Seen::name); }

    Name region_of(const Stem& stem) const {
        const Demangled names(stem.text);
        const uint64_t parameters = hash_of(names.parameters.view());
        bool is_overloaded = false;
        bool has_head = false;
        for (const Seen& other : with_key(seen_, hash_of(names.name.view()), &Seen::name)) {
            is_overloaded = is_overloaded || other.parameters != parameters;
            has_head = has_head || (other.parameters == parameters && !other.is_part);
        }
        Name region = names.name;
        if (is_overloaded) region.append(names.parameters);
        // A head goes on into its part, and a deleting destructor calls the plain one. Under one name,
        // such a call would count as two.
        if (stem.is_part && has_head) region.append(".part");
        if (stem.text.ends_with("D0Ev") && names.name.view().find("::~") != std::string_view::npos) {
            region.append(".deleting");
        }
        return region;
    }

private:
    struct Seen {
        uint64_t name;
        uint64_t parameters;
        bool is_part;
    };
    List<Seen> seen_;
};

}  // namespace

Matches::Matches(const Object& object, Pattern& pattern) {
    const Matcher matcher(pattern);
    Namesakes namesakes;
    Fit best = Fit::glob;
    for (const Symbol& symbol : object.symbols()) {
        if (!matcher.may_fit(symbol.text)) continue;
        const Stem stem = split_suffix(symbol.name());
        const Demangled names(stem.text);
        namesakes.add(stem, names);

        const Fit fit = matcher.fit(symbol.name(), names);
        if (fit < best) continue;
        if (fit > best) matches_.shrink_to(0);
        best = fit;
        const bool is_alias = !empty() && end()[-1].function.address == symbol.address;
        if (!is_alias) matches_.add({object.function_of(symbol), &symbol, "", stem.is_reshaped});
    }
    if (best == Fit::exact) pattern.take_literally();

    namesakes.finish();
    for (const Match& match : matches_) {
        const Name region = namesakes.region_of(split_suffix(match.symbol->name()));
        for (const char c : region.view()) names_.add(c);
        names_.add('\0');
    }
    if (names_.overflowed()) matches_.shrink_to(0);
    const char* next = names_.begin();
    for (Match& match : matches_) {
        match.region = next;
        next += std::string_view(next).size() + 1;
    }
}

}  // namespace perfregion::symbols
