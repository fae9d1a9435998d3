// Which ranks of a job are there, and what became of them.
#pragma once
#include <algorithm>
#include <map>
#include <set>

#include "cli/recording/folders.hpp"

namespace perfregion {

class JobStatus {
public:
    explicit JobStatus(std::span<const RunFolder> folders);

    void add(const RunFolder& folder, const ProcessFile& file, const recorded::Process& process);

    std::vector<Warning> warnings() const;
    // Of everything in the folders: a failure if there is one, and success only if all are known to have had
    // it.
    Ending ending() const;

private:
    using Numbers = std::set<uint32_t>;
    struct Member {
        int32_t pid;
        int32_t parent;
        std::optional<int> exit_code;
    };
    struct Entry {
        const RunFolder* rank_folder = nullptr;
        std::vector<Member> members;
        bool has_counts = false;
        bool running = false;
        bool unsettled = false;
    };
    struct Job {
        uint32_t size = 0;
        std::map<size_t, Numbers> present;  // by recording
    };
    struct Absence {
        size_t recording;
        uint32_t size;  // 0 if it is not known
        Numbers present;

        uint32_t least_size() const { return std::max(size, *present.rbegin() + 1); }
    };

    Entry& enter(size_t recording, const Rank& rank);
    std::vector<Absence> absences() const;
    static Ending ending_of(const Entry& entry);
    std::optional<Warning> fate_of(size_t recording, const Entry& entry) const;
    std::string in_recording(size_t recording) const;

    std::span<const RunFolder> folders_;
    std::vector<const RunFolder*> recordings_;
    std::map<std::pair<size_t, uint32_t>, Entry> entries_;  // by recording and rank
    std::map<uint64_t, Job> jobs_;
    bool has_counts_ = false;
};

}  // namespace perfregion
