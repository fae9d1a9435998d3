#include "common/recording/job.hpp"

#include <algorithm>
#include <ctime>
#include <memory>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/manifest.hpp"

namespace perfregion {
namespace {

constexpr int kNotOurs = EEXIST;
constexpr size_t kLongestRankFolder = sizeof(".old/ranks-0123456789abcdef/2147483647");

// The right to replace the recording. One whose holder was killed is never taken away, since two might
// both do that: those who have waited long enough compete for the next.
class Turn {
public:
    Turn(const sys::File& folder, uint32_t number)
        : folder_(folder),
          number_(number),
          error_(open_in(folder.fd(), name_of(number).c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666).error()) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        for (uint32_t i = 0; error_ == 0 && i <= number_; ++i)
            sys::call(SYS_unlinkat, folder_.fd(), name_of(number_ - i).c_str(), 0);
    }

    int error() const { return error_; }

private:
    // Named so that it does not move with the recording.
    static Text<48> name_of(uint32_t number) {
        return Text<48>(kManifestName, "-turn-", number, kUnfinishedSuffix);
    }

    const sys::File& folder_;
    uint32_t number_;
    int error_;
};

// Returns 0, kNotOurs or another errno. A folder appears with its manifest, so its owner is never in doubt.
int claim_rank_folder(const sys::File& folder, uint64_t job_run, const Run& run, const Rank& rank,
                      std::string_view command) {
    const Text<64> rank_folder(ranks_folder_name(job_run), '/', rank.number);
    const auto owner = [&] {
        return read_manifest_head(open_in(folder.fd(), rank_folder.c_str(), kOpenFolder));
    };
    if (const auto head = owner()) return head->run == run.id ? 0 : kNotOurs;

    const sys::File ranks = open_in(folder.fd(), ranks_folder_name(job_run).c_str(), kOpenFolder);
    const Text<64> draft(rank.number, '-', Hex{fresh_run_id()}, kUnfinishedSuffix);
    const Text<96> manifest(draft, '/', kManifestName);
    int error =
        ranks ? static_cast<int>(-sys::call(SYS_mkdirat, ranks.fd(), draft.c_str(), 0777)) : ranks.error();
    if (error == 0) {
        error = write_manifest(open_in(ranks.fd(), manifest.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666), run,
                               Subject::run, command);
    }
    // By its path, so that this fails if the ranks have been moved away.
    if (error == 0)
        error = static_cast<int>(
            -sys::call(SYS_renameat, ranks.fd(), draft.c_str(), folder.fd(), rank_folder.c_str()));
    if (error == 0) return 0;
    sys::call(SYS_unlinkat, ranks.fd(), manifest.c_str(), 0);
    sys::call(SYS_unlinkat, ranks.fd(), draft.c_str(), AT_REMOVEDIR);
    if (const auto head = owner(); head && head->run == run.id) return 0;
    return error == ENOENT || error == ENOTEMPTY || error == ESTALE ? kNotOurs : error;
}

// Likewise, in the recording that `suffix` adds to the run's directory.
[[gnu::noinline]] int join_recording(Run& run, const Rank& rank, const char* suffix,
                                     std::string_view command) {
    const sys::File folder(Path(run.directory, suffix).c_str(), kOpenFolder);
    const auto head = read_manifest_head(folder);
    if (!head || head->job != rank.job) return kNotOurs;
    const int error = claim_rank_folder(folder, head->run, run, rank, command);
    if (error == 0) run.directory.append(suffix, '/', ranks_folder_name(head->run), '/', rank.number);
    return error;
}

[[gnu::noinline]] Problem begin_job(const Run& run, const sys::File& folder, std::string_view command) {
    Run job = run;
    job.id = fresh_run_id();
    std::construct_at(&job.live);
    if (const Problem problem = claim_directory_for_job(job, command); !problem.empty()) return problem;
    const long made = sys::call(SYS_mkdirat, folder.fd(), ranks_folder_name(job.id).c_str(), 0777);
    return made == 0 ? Problem() : cannot("write to", run.directory.view(), static_cast<int>(-made));
}

// The holder of a turn removes the job before the last, which takes time for each rank.
uint64_t patience_in_milliseconds(const Run& run, const Rank& rank) {
    constexpr uint64_t kLeast = 5'000;
    constexpr uint64_t kForEachRank = 20;
    constexpr uint64_t kMostRanks = 30'000;
    const auto old = read_manifest_head(sys::File(Path(run.directory, kOldSuffix).c_str(), kOpenFolder));
    return kLeast +
           kForEachRank * std::min(std::max<uint64_t>(rank.size, old ? old->job_size : 0), kMostRanks);
}

}  // namespace

Problem join_job(Run& run, std::string_view command) {
    constexpr uint64_t kLongestPause = 100;
    if (!run.rank) return claim_directory(run, command);
    const Rank rank = *run.rank;
    if (run.directory.view().size() + kLongestRankFolder > kLongestDirectory)
        return cannot("record a job in", run.directory.view(), ENAMETOOLONG);
    if (const Problem problem = make_directory(run); !problem.empty()) return problem;
    const auto outcome = [&](int error) {
        return error == 0 ? Problem() : cannot("write to", run.directory.view(), error);
    };

    const uint64_t patience = patience_in_milliseconds(run, rank);
    for (uint64_t waited = 0;;) {
        if (const int error = join_recording(run, rank, "", command); error != kNotOurs)
            return outcome(error);
        const sys::File folder(run.directory.c_str(), kOpenFolder);
        const Turn turn(folder, static_cast<uint32_t>(waited / patience));
        if (turn.error() == EEXIST) {
            const uint64_t pause = std::min(1 + waited / 4, kLongestPause);
            const timespec time{0, static_cast<long>(pause * 1'000'000)};
            sys::call(SYS_nanosleep, &time, nullptr);
            waited += pause;
            continue;
        }
        if (turn.error() != 0) return outcome(turn.error());

        int error = join_recording(run, rank, "", command);
        // A rank that starts late follows its job, and leaves the one that has overtaken it in place.
        if (error == kNotOurs && rank.job_has_id) error = join_recording(run, rank, kOldSuffix, command);
        if (error != kNotOurs) return outcome(error);
        if (const Problem problem = begin_job(run, folder, command); !problem.empty()) return problem;
        return outcome(join_recording(run, rank, "", command));
    }
}

void claim_rank_folder_if_remote(Run& run, const Rank& rank) {
    if (run.rank || (!run.live.empty() && sys::call_at(SYS_faccessat, run.live.c_str(), F_OK) == 0)) return;
    const sys::File folder(run.directory.c_str(), kOpenFolder);
    const auto head = read_manifest_head(folder);
    if (!head || head->run != run.id || head->host.view() == this_host().view()) return;
    std::construct_at(&run.live);
    run.rank = rank;
    sys::call(SYS_mkdirat, folder.fd(), ranks_folder_name(run.id).c_str(), 0777);
    if (claim_rank_folder(folder, run.id, run, rank, {}) == 0) {
        run.directory.append('/', ranks_folder_name(run.id), '/', rank.number);
    } else {
        run.rank.reset();
    }
}

}  // namespace perfregion
