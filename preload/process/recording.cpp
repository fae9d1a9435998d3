// A process joins the recording at its first marker, so one that has none leaves no trace.

#include "common/base/files.hpp"
#include "common/recording/job.hpp"
#include "preload/process/notes.hpp"
#include "preload/process/process.hpp"
#include "preload/process/rank.hpp"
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
    header.out_of_space = process->begins_without_descriptors;
    header.space_error = header.out_of_space != 0 ? EMFILE : 0;
    header.series_limit = setup.settings.series ? setup.settings.series_limit << 20 : 0;
    header.skip = setup.settings.thinning.skip;
    header.every = setup.settings.thinning.every;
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

Problem create_file(const layout::ProcessHeader& header, bool& in_live_folder) {
    Run& run = setup.run;
    int error = run.live.empty() ? ENOENT : process->store.create(run.live, header);
    in_live_folder = error == 0;
    if (in_live_folder) return {};

    char buffer[16384];
    const std::string_view command = read_small_file("/proc/self/cmdline", buffer);
    if (!command.empty()) buffer[command.size() - 1] = '\0';
    // A launcher has made the claim already, and so may the process that forked this one.
    const bool claimed = run_recorded_in(run.directory.c_str()) == run.id;
    const Problem refusal = claimed ? Problem() : join_job(run, command);
    if (!refusal.empty()) return refusal;
    error = process->store.create(run.directory, header);
    if (error == 0) return {};
    return Problem("cannot record in ", run.directory, ": ", error_text(error),
                   ". Make room, or choose another folder with -o or ", variable::kOutput);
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

bool begin_recording(layout::Mode mode) {
    bool in_live_folder = false;
    const Problem failure = create_file(new_header(mode), in_live_folder);
    if (!failure.empty()) {
        const Problem message("process ", process->pid, " runs unmeasured: ", failure);
        say(message);
        warn("not-recorded", message);
        return false;
    }
    write_kept_notes();
    warn("setting", setup.problem);
    if (setup.run.live.empty()) warn(kAdviceWarning, setup.plan.advice);
    return record_rank(in_live_folder) && record_events();
}

}  // namespace perfregion
