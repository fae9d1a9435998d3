// A recording changes hands file by file, so that the folder and the user's files in it stay put.
#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/manifest.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

constexpr const char* kChooseAnother = "choose another folder with -o or PERFREGION_OUTPUT";

[[gnu::noinline]] int make_folders(std::string_view path) {
    if (sys::call_at(SYS_mkdirat, path.data(), 0777) == 0) return 0;
    Path prefix;
    long result = 0;
    for (path = after_chars(path, 1); !path.empty() && (result == 0 || result == -EEXIST);) {
        result = sys::call_at(SYS_mkdirat, prefix.append('/', take_field(path, '/')).c_str(), 0777);
    }
    return result == -EEXIST ? 0 : static_cast<int>(-result);
}

// Empty, but for what an interrupted claim or move left behind.
bool holds_only_our_files(const sys::File& folder) {
    bool only_ours = true;
    for_each_entry(folder, [&](const char* name) { only_ours = only_ours && is_data_file(folder, name); });
    return only_ours;
}

// An id from the future means that the clock was set back.
bool began_later(uint64_t other, uint64_t run) {
    constexpr uint64_t kSlackNanoseconds = 1'000'000;
    return other > run && other < fresh_run_id() + kSlackNanoseconds;
}

[[gnu::noinline]] Problem keep_as_old(const Run& run, const sys::File& folder) {
    const Path path(run.directory, kOldSuffix);
    const long made = sys::call_at(SYS_mkdirat, path.c_str(), status_of(folder).st_mode & 07777);
    if (made != 0 && made != -EEXIST) {
        return cannot("keep the earlier recording as", path.view(), static_cast<int>(-made));
    }
    const sys::File old(path.c_str(), kOpenFolder | O_NOFOLLOW);
    if (!old || (!read_manifest_head(old) && !holds_only_our_files(old))) {
        return Problem("the earlier recording would be kept as ", in_quotes(path.view()),
                       ", which exists and is not a recording; move that away, or ", kChooseAnother);
    }
    const FolderLock lock(old);
    remove_recording(old);
    const int error = move_recording(folder, old);
    return error == 0 ? Problem() : cannot("move the earlier recording to", path.view(), error);
}

// The new manifest is written first, so that a full or read-only disk costs no earlier recording.
Problem take_over(const Run& run, Subject subject, std::string_view command, const sys::File& folder,
                  bool has_recording) {
    const Text<48> next(kManifestName, kUnfinishedSuffix);
    sys::call(SYS_unlinkat, folder.fd(), next.c_str(), 0);
    int error = write_manifest(open_in(folder.fd(), next.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666), run,
                               subject, command);
    Problem problem;
    if (error == 0 && has_recording) problem = keep_as_old(run, folder);
    if (error == 0 && problem.empty()) {
        error =
            static_cast<int>(-sys::call(SYS_renameat, folder.fd(), next.c_str(), folder.fd(), kManifestName));
        if (error == 0) return {};
    }
    sys::call(SYS_unlinkat, folder.fd(), next.c_str(), 0);
    return error != 0 ? cannot("write to", run.directory.view(), error) : problem;
}

Problem claim_for(Subject subject, const Run& run, std::string_view command) {
    if (const Problem problem = make_directory(run); !problem.empty()) return problem;
    const std::string_view path = run.directory.view();
    const sys::File folder(run.directory.c_str(), kOpenFolder);
    if (!folder) return cannot("open", path, folder.error());

    const FolderLock lock(folder);
    if (lock.timed_out())
        return Problem("another process keeps ", in_quotes(path), " locked; ", kChooseAnother);
    const auto earlier = read_manifest_head(folder);
    if (earlier && earlier->run == run.id) return {};
    // The job before may have begun by another host's clock.
    if (earlier && subject == Subject::run && began_later(earlier->run, run.id)) {
        return Problem("a later run has taken over ", in_quotes(path),
                       "; give runs that overlap a folder each, with -o or PERFREGION_OUTPUT");
    }
    if (!earlier && !holds_only_our_files(folder)) {
        return Problem(in_quotes(path), " is not empty and is not a recording, so it is left alone; ",
                       kChooseAnother);
    }
    return take_over(run, subject, command, folder, earlier.has_value());
}

}  // namespace

Problem cannot(std::string_view action, std::string_view path, int error) {
    const bool full = error == ENOSPC || error == EDQUOT;
    return Problem("cannot ", action, ' ', in_quotes(path), ": ", error_text(error), "; ",
                   full ? "free some space, or " : "", kChooseAnother);
}

uint64_t run_recorded_in(const char* directory) {
    const auto head = read_manifest_head(sys::File(directory, kOpenFolder));
    return head ? head->run : 0;
}

Problem make_directory(const Run& run) {
    const std::string_view path = run.directory.view();
    const int not_made = make_folders(path);
    const sys::File folder(run.directory.c_str(), kOpenFolder);
    if (folder) return {};
    if (folder.error() == ENOTDIR && not_made == 0) {
        return Problem(in_quotes(path), " is a file, not a recording; ", kChooseAnother);
    }
    return not_made != 0 ? cannot("create", path, not_made) : cannot("open", path, folder.error());
}

Problem claim_directory(const Run& run, std::string_view command) {
    if (run_recorded_in(run.directory.c_str()) == run.id) return {};
    return claim_for(Subject::run, run, command);
}

Problem claim_directory_for_job(const Run& run, std::string_view command) {
    return claim_for(Subject::job, run, command);
}

void withdraw_claim(const Run& run, uint64_t displaced) {
    const sys::File folder(run.directory.c_str(), kOpenFolder);
    const FolderLock lock(folder);
    if (run_recorded_in(run.directory.c_str()) != run.id) return;
    remove_recording(folder);
    const Path old(run.directory, kOldSuffix);
    if (displaced == 0 || run_recorded_in(old.c_str()) != displaced) return;
    move_recording(sys::File(old.c_str(), kOpenFolder), folder);
    sys::call_at(SYS_unlinkat, old.c_str(), AT_REMOVEDIR);
}

}  // namespace perfregion
