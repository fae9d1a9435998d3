// A process joins the recording at its first marker, so one that has none leaves no trace.

#include "common/base/files.hpp"
#include "common/recording/job.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/process/rank.hpp"
#include "preload/process/rules.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/descriptors.hpp"
#include "preload/support/say.hpp"

namespace perfregion {
namespace {

layout::ProcessHeader new_header(layout::Mode mode) {
    layout::ProcessHeader header{};
    header.magic = layout::kMagic;
    header.format = layout::kFormat;
    header.used = header.first_record = sizeof header;
    header.run = setup.run.id;
    header.columns = setup.shape.columns;
    header.groups = setup.shape.groups;
    header.mode = mode;
    header.all_threads = setup.plan.all_threads ? 1 : 0;
    header.unrecorded = process->unreported;
    header.series_limit = setup.settings.series ? setup.settings.series_limit : 0;
    header.skip = setup.settings.rules.default_thinning().skip;
    header.every = setup.settings.rules.default_thinning().every;
    header.pid = process->pid;
    header.parent_pid = static_cast<int32_t>(sys::call(SYS_getppid));
    header.began_run = setup.began_run == process->pid ? 1 : 0;
    const std::string_view name = read_small_file("/proc/self/comm", header.name);
    if (!name.empty()) header.name[name.size() - 1] = '\0';
    header.start_ticks = setup.start_ticks;
    header.start_nanoseconds = setup.start_nanoseconds;
    header.rate = setup.clock.measure_rate();
    return header;
}

using Cause = layout::Unrecorded::Cause;

struct Failure {
    Loss loss;
    Problem problem;
};

bool lacks_descriptors(int error) { return error == EMFILE || error == ENFILE; }

// Claiming a folder takes a few for a moment, and must not stop halfway.
bool has_free_descriptors() {
    const sys::File files[] = {{"/", O_PATH}, {"/", O_PATH}, {"/", O_PATH}, {"/", O_PATH}};
    return !lacks_descriptors(files[3].error());
}

std::optional<Failure> create_in_directory(const layout::ProcessHeader& header,
                                           const InFirstRoot& first_root) {
    Run& run = setup.run;
    // A launcher has made the claim already, and so may the process that forked this one.
    if (run_recorded_in(run.directory.c_str()) != run.id) {
        if (!has_free_descriptors()) return Failure{{Cause::no_descriptors}, {}};
        if (!first_root.sees_paths_of(run))
            return Failure{{Cause::new_root}, Problem(run.directory, " is outside its root directory")};
        char buffer[16384];
        const std::string_view command = read_small_file("/proc/self/cmdline", buffer);
        if (!command.empty()) buffer[command.size() - 1] = '\0';
        const Problem refusal = join_job(run, command);
        if (!refusal.empty()) return Failure{{Cause::failure}, refusal};
    }
    const int error = process->store.create_in_directory(run, header);
    if (error == 0) return std::nullopt;
    if (lacks_descriptors(error)) return Failure{{Cause::no_descriptors}, {}};
    return Failure{{Cause::failure, error},
                   Problem("cannot record in ", run.directory, ": ", error_text(error),
                           ". Make room, or choose another folder with -o or ", variable::kOutput)};
}

std::optional<Failure> create_file(layout::Mode mode, const InFirstRoot& first_root) {
    if (sys::forbidden[SYS_openat] || !setup.clock.works())
        return Failure{{Cause::seccomp}, Problem("its seccomp filter forbids making a file")};
    const layout::ProcessHeader header = new_header(mode);
    Store& store = process->store;
    const int error = store.create_live(setup.run, header, Need::ordinary);
    if (error == 0) return std::nullopt;
    const std::optional<Failure> failure = create_in_directory(header, first_root);
    if (failure && error == ENOSPC && store.create_live(setup.run, header, Need::last_resort) == 0)
        return std::nullopt;
    return failure;
}

bool record_events() {
    for (uint32_t i = 0; i < setup.plan.event_count; ++i) {
        layout::EventRecord* record = process->store.allocate<layout::EventRecord>().record;
        if (record == nullptr) return false;
        layout::EventRecord event = setup.plan.events[i];
        static_cast<layout::Record&>(event) = *record;
        *record = event;
        publish(*record, layout::Kind::event);
    }
    return true;
}

void warn(std::string_view kind, const Problem& message) {
    if (message.empty()) return;
    append_to_manifest(setup.run, "warning", Text<sizeof(Problem) + 32>(kind, ' ', message).view());
}

}  // namespace

std::optional<Loss> begin_recording(layout::Mode mode) {
    const InFirstRoot first_root;
    std::optional<Failure> failure = create_file(mode, first_root);
    std::optional<descriptors::RaisedLimit> raised;
    constexpr uint64_t kEnoughDescriptors = 64;
    if (failure && failure->loss.cause == Cause::no_descriptors && raised.emplace(kEnoughDescriptors))
        failure = create_file(mode, first_root);
    if (failure && !failure->problem.empty()) {
        const Problem message("process ", process->pid, " runs unmeasured: ", failure->problem);
        if (!unrecorded_calls_are_reported()) say(message);
        warn("not-recorded", message);
    }
    if (failure) return failure->loss;

    // A live file may be moved away while the children still count in it.
    Store& store = process->store;
    if (!store.is_live() && !unrecorded_calls_are_reported()) count_unrecorded_in(store.reopen());
    write_kept_notes();
    warn("setting", setup.problem);
    if (setup.run.live.empty()) warn(kAdviceWarning, setup.plan.advice);
    if (record_rank(store.is_live()) && record_events() && record_rules()) return std::nullopt;
    return Loss{Cause::failure, store.header()->space_error};
}

}  // namespace perfregion
