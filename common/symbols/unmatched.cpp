#include "common/symbols/unmatched.hpp"

#include "common/base/nearest.hpp"
#include "common/symbols/matcher.hpp"

namespace perfregion::symbols {
namespace {

// Whatever it returns from `limit` up says only that.
size_t distance_between(std::string_view wanted, std::string_view name, size_t limit) {
    const size_t difference = std::max(wanted.size(), name.size()) - std::min(wanted.size(), name.size());
    if (wanted.size() >= 4 && name.find(wanted) != std::string_view::npos)
        return std::min<size_t>(difference, 2);
    return difference >= limit ? difference : edit_distance(wanted, name);
}

}  // namespace

void Unmatched::look_in(const Object& object) {
    const bool is_program = !saw_program_;
    saw_program_ = true;
    if (!object) return;
    if (!pattern_.admits(object.path())) {
        Pattern anywhere = pattern_;
        if (found_in_.empty() && !Matches(object, anywhere).empty()) found_in_.append(object.file_name());
        return;
    }
    saw_library_ = true;
    if (is_program) {
        program_is_stripped_ = object.is_stripped();
        program_has_dwarf_ = object.dwarf() != nullptr;
    }
    // The system's debug files are large and compressed, and seldom where the user's function is.
    if (is_program || !pattern_.library().empty() || object.has_section(".debug_info")) {
        hosts_.look_in(object, pattern_);
    }
    if (hosts_.empty()) find_nearest(object);
}

// Scopes are often left out or mistaken, so the last component may be near by itself.
void Unmatched::find_nearest(const Object& object) {
    const Name unqualified = Matcher(pattern_).unqualified();
    Name wanted;
    for (const char c : unqualified.view()) {
        if (c != '*' || !pattern_.is_glob()) wanted.append(c);
    }
    const std::string_view whole = first_chars(pattern_.name(), pattern_.name().find('('));
    for (const Symbol& symbol : object.symbols()) {
        const Demangled names(split_suffix(symbol.name()).text);
        const Name plain = without_templates(names.name.view());
        const size_t limit = nearest_[kNearest - 1].distance;
        size_t distance = distance_between(wanted.view(), last_component(plain.view()), limit);
        if (whole.find("::") != std::string_view::npos)
            distance = std::min(distance + 1, distance_between(whole, plain.view(), limit));
        if (distance >= limit) continue;
        const bool shows_parameters = whole.size() != pattern_.name().size();
        offer(distance, shows_parameters ? Name(names.name, names.parameters).view() : plain.view());
    }
}

void Unmatched::offer(size_t distance, std::string_view name) {
    Candidate candidate{distance, ShortName(name)};
    for (const Candidate& other : nearest_) {
        if (other.name.view() == candidate.name.view()) return;
    }
    bool is_placed = false;
    for (Candidate& other : nearest_) {
        is_placed = is_placed || distance < other.distance;
        if (is_placed) std::swap(other, candidate);
    }
}

void Unmatched::append_nearest(Problem& text) const {
    for (const Candidate& candidate : nearest_) {
        if (candidate.name.empty() || candidate.distance > nearest_[0].distance + 2) return;
        text.append(&candidate == nearest_ ? "; nearest: " : ", ", in_quotes(candidate.name.view()));
    }
}

Problem Unmatched::explanation() const {
    Problem text("no function matches ", in_quotes(pattern_.text()));
    if (!hosts_.empty()) {
        return text.append(": it was inlined into ", hosts_.list(), "; hook there, or mark it noinline");
    }
    if (!pattern_.library().empty() && !saw_library_) {
        text.append(": no library is called ", in_quotes(pattern_.library()));
    }
    if (!found_in_.empty()) return text.append("; it is in ", in_quotes(found_in_.view()));
    append_nearest(text);
    if (program_is_stripped_) {
        text.append("; the program is stripped: install its debug symbols, or name a library's function");
    } else if (pattern_.library().empty() && saw_library_ && !program_has_dwarf_) {
        text.append("; if it was inlined, a build with -g shows where");
    }
    return text;
}

}  // namespace perfregion::symbols
