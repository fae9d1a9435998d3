#include "preload/patching/wishes.hpp"

#include <sys/auxv.h>

#include <tuple>
#include <utility>

#include "common/arch/hooks/frames.hpp"
#include "common/base/strings.hpp"
#include "preload/patching/targets.hpp"
#include "preload/process/notes.hpp"

namespace perfregion {
namespace {

using patching::Method;
using symbols::List;
using symbols::Object;

// For each pattern and object.
constexpr size_t kMostWarnings = 20;

auto identity(const Target& target) {
    return std::tuple(target.function.address, target.function.is_ifunc, target.origin == Origin::lap);
}

void find_targets(const Loaded& loaded, const Object& object, std::span<Wish> wishes, OpsSource ops,
                  List<Target>& targets, List<char>& names) {
    // With debug symbols the loader shows its private malloc and strlen, which nobody means.
    const bool is_loader = loaded.bias == getauxval(AT_BASE) && !loaded.is_program();
    for (Wish& wish : wishes) {
        if (!wish.pattern.admits(object.path())) continue;
        for (const symbols::Match& match : symbols::Matches(object, wish.pattern)) {
            if (is_loader && !std::ranges::any_of(match.function.symbols, &symbols::Symbol::is_exported))
                continue;
            if (!std::exchange(wish.has_matched, true)) note_matched(wish.pattern.text());
            Target target{};
            target.function = match.function;
            target.hooks_return = wish.origin == Origin::function || ops.from == OpsSource::result;
            target.origin = wish.origin;
            target.pattern = static_cast<uint32_t>(&wish - wishes.data());
            target.name_at = names.size();
            target.is_clone = match.is_clone;
            for (const char c : std::string_view(match.region)) names.add(c);
            names.add('\0');
            if (!names.overflowed()) targets.add(target);
        }
    }
    // The first pattern to name a function names its region.
    std::ranges::sort(targets, {},
                      [](const Target& target) { return std::pair(identity(target), target.pattern); });
    const auto same = [&](const Target& a, const Target& b) { return identity(a) == identity(b); };
    targets.shrink_to(std::unique(targets.begin(), targets.end(), same) - targets.begin());
}

void judge_targets(const Object& object, OpsSource ops, List<Target>& targets) {
    List<patching::Candidate> candidates;
    for (const Target& target : targets) candidates.add(target);
    patching::judge(object, {candidates.begin(), candidates.size()});
    for (size_t i = 0; i < targets.size(); ++i) {
        Target& target = targets[i];
        target.refuse("there is no memory left");
        if (i < candidates.size()) static_cast<patching::Candidate&>(target) = candidates[i];
        if (arch::has_shadow_stack())
            target.refuse("the process has a shadow stack, which forbids another return address");
        if (target.is_refused() || ops.from == OpsSource::one || target.function.is_ifunc) continue;
        if (target.is_clone)
            target.refuse("the compiler may have moved this clone's arguments and result, which --ops reads");
        const symbols::IntegerWidth width =
            ops.from == OpsSource::result ? object.result_type(target.function.address)
                                          : object.argument_type(target.function.address, ops.argument_index);
        target.ops_type = {width.bits, width.is_signed, false};
    }
}

void warn_of(const Object& object, const Wish& wish, uint32_t index, const List<Target>& targets,
             const char* names) {
    size_t count = 0;
    for (const Target& target : targets) {
        if (target.pattern != index || (!target.is_refused() && !target.misses_inner_calls)) continue;
        if (++count > kMostWarnings) continue;
        const auto name = in_quotes(names + target.name_at);
        if (target.is_refused()) {
            note_warning("refused",
                         Problem(name, " in ", object.file_name(), " is not hooked: ", target.reason));
        } else {
            note_warning("partly-hooked",
                         Problem("calls of ", name, " from inside ", object.file_name(),
                                 " are not seen, since its entry cannot be patched: ", target.reason));
        }
    }
    if (count <= kMostWarnings) return;
    note_warning("refused", Problem(count - kMostWarnings, " more functions that match ",
                                    in_quotes(wish.pattern.text()), " in ", object.file_name(),
                                    " are not hooked, or only in part: `perfregion functions` lists them"));
}

}  // namespace

void hook_object(const Loaded& loaded, std::span<const Loaded> all, std::span<Wish> wishes, OpsSource ops) {
    const Path path = loaded.path();
    if (std::ranges::none_of(wishes, [&](const Wish& wish) { return wish.pattern.admits(path.view()); }))
        return;
    const Object object(loaded.file(), path.c_str());
    if (!object || !loaded.was_loaded_from(object)) {
        const std::string_view reason =
            object ? "the file has changed since it was loaded" : object.problem().view();
        return note_warning("refused",
                            Problem("nothing in ", in_quotes(path.view()), " is hooked: ", reason));
    }

    List<Target> targets;
    List<char> names;
    find_targets(loaded, object, wishes, ops, targets, names);
    if (targets.empty()) return;
    judge_targets(object, ops, targets);
    patch_targets(loaded, object, all, {targets.begin(), targets.size()}, names.begin());
    for (uint32_t i = 0; i < wishes.size(); ++i) warn_of(object, wishes[i], i, targets, names.begin());
}

}  // namespace perfregion
