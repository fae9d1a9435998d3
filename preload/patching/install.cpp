#include "preload/patching/install.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "common/base/strings.hpp"
#include "common/symbols/unmatched.hpp"
#include "preload/bracket/thread.hpp"
#include "preload/patching/inventory.hpp"
#include "preload/patching/own_work.hpp"
#include "preload/patching/pages.hpp"
#include "preload/patching/wishes.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace {

constexpr size_t kMaxPatterns = 4096;
constinit Wish wish_storage[kMaxPatterns]{};  // filled before our own constructors run
std::span<Wish> wishes;

void add_wishes(std::string_view patterns, Origin origin) {
    const char* copy = keep_text("", patterns);
    for (std::string_view rest = copy != nullptr ? copy : ""; !rest.empty();) {
        const std::string_view text = trimmed(take_field(rest, ';'));
        if (text.empty()) continue;
        if (wishes.size() == kMaxPatterns)
            return note_warning("refused",
                                Problem("only the first ", kMaxPatterns, " patterns are used: use a glob"));
        wish_storage[wishes.size()] = {symbols::Pattern(text), origin, false};
        wishes = {wish_storage, wishes.size() + 1};
    }
}

void hook_unmarked() {
    symbols::List<Loaded> list;
    list_loaded(list);
    if (list.overflowed()) return;
    const std::span<const Loaded> objects(list.begin(), list.size());
    release_unloaded(objects);
    for (const Loaded& object : objects) {
        if (object.is_new && !object.is_ours && !object.is_marked())
            hook_object(object, objects, wishes, setup.settings.ops);
    }
    dlerror();  // or the program would find one of ours
}

void tell_of_unmatched() {
    symbols::List<Loaded> objects;
    list_loaded(objects);
    for (const Wish& wish : wishes) {
        if (wish.has_matched || manifest_has_matched(wish.pattern.text())) continue;
        symbols::Unmatched unmatched(wish.pattern.text());
        for (const Loaded& loaded : objects) {
            if (!loaded.is_ours) unmatched.look_in(symbols::Object(loaded.file(), loaded.path().c_str()));
        }
        note_warning("no-match", unmatched.explanation());
    }
}

void at_exit(int, void*) {
    if (setup.began_run == sys::call(SYS_getpid) && !std::ranges::all_of(wishes, &Wish::has_matched))
        run_own_work([] { tell_of_unmatched(); });
}

// A program built with -pg may export its own.
bool hears_of_new_objects() {
    Dl_info found{};
    Dl_info ours{};
    return dladdr(dlsym(RTLD_DEFAULT, "__gmon_start__"), &found) != 0 && dladdr(&wishes, &ours) != 0 &&
           found.dli_fbase == ours.dli_fbase;
}

}  // namespace

void install_hooks(const Settings& settings) {
    if (settings.functions.empty() && settings.laps.empty()) return;
    add_wishes(settings.functions, Origin::function);
    add_wishes(settings.laps, Origin::lap);
    if (!hears_of_new_objects()) {
        note_warning("partly-hooked",
                     Problem("libraries loaded later by dlopen are not hooked, since the program has its "
                             "own __gmon_start__: build it without -pg"));
    }
    run_own_work([] { hook_unmarked(); });
    if (setup.began_run != 0) on_exit(at_exit, nullptr);
}

bool hooks_are_wanted() {
    static enum : uint8_t { unknown, no, yes } wanted = unknown;
    if (wanted == unknown && environ != nullptr)
        wanted = environment_value(variable::kFunction).empty() && environment_value(variable::kLap).empty()
                     ? no
                     : yes;
    return wanted == yes;
}

void hook_new_objects() {
    const Muted muted;
    if (!wishes.empty() && loader_has_news()) run_own_work([] { hook_unmarked(); });
}

}  // namespace perfregion
