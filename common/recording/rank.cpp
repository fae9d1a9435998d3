#include "common/recording/rank.hpp"

#include <initializer_list>

#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

std::optional<Rank> possible_rank(std::optional<uint64_t> number, std::optional<uint64_t> size) {
    if (!number || !size || *number > UINT32_MAX || *size > UINT32_MAX) return std::nullopt;
    const Rank rank{static_cast<uint32_t>(*number), static_cast<uint32_t>(*size)};
    return rank.is_possible() ? std::optional(rank) : std::nullopt;
}

// FNV-1a, with an end to each text.
void add_to_hash(uint64_t& hash, std::string_view text) {
    constexpr uint64_t kPrime = 0x100000001b3;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * kPrime;
    hash *= kPrime;
}

// `job_variables` must be the same on every host of a job.
std::optional<Rank> rank_in(const char* rank_variable, const char* size_variable,
                            std::initializer_list<const char*> job_variables) {
    const auto number = parse_unsigned(environment_value(rank_variable));
    if (!number) return std::nullopt;
    const std::string_view size = environment_value(size_variable);
    std::optional<Rank> rank = possible_rank(number, size.empty() ? 0 : parse_unsigned(size));
    if (!rank || (rank->size == 0 && !size.empty())) return std::nullopt;
    rank->job = 0xcbf29ce484222325;
    add_to_hash(rank->job, rank_variable);
    add_to_hash(rank->job, size);
    // An allocation may hold many jobs, so this tells some apart but names none.
    add_to_hash(rank->job, environment_value("SLURM_JOB_ID"));
    for (const char* name : job_variables) {
        const std::string_view value = environment_value(name);
        add_to_hash(rank->job, value);
        rank->job_has_id = rank->job_has_id || !value.empty();
    }
    return rank;
}

// The shell of `srun --pty` is task 0 of several, and so is all that is typed into it.
bool is_in_slurms_terminal() { return !environment_value("SLURM_PTY_PORT").empty(); }

std::optional<Rank> slurm_rank() {
    constexpr uint64_t kFirstSpecialStep = 0xfffffff0;  // the batch script, or the shell of salloc
    const bool in_step =
        parse_unsigned(environment_value("SLURM_STEP_ID")).value_or(kFirstSpecialStep) < kFirstSpecialStep;
    const bool has_step_size = in_step && !environment_value("SLURM_STEP_NUM_TASKS").empty();
    std::optional<Rank> rank =
        rank_in("SLURM_PROCID", has_step_size ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS",
                {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"});
    if (!rank || rank->number != 0) return rank;
    // Where Slurm itself started the task, it would have named the step.
    if (!in_step && !environment_value("SLURM_TASK_PID").empty()) return std::nullopt;
    rank->presumed = !in_step || is_in_slurms_terminal();
    return rank;
}

}  // namespace

// Slurm comes last: under mpirun, its variables are those of the script or of a host's daemon.
std::optional<Rank> rank_from_environment() {
    if (const auto rank =
            rank_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                    {"OMPI_MCA_orte_precondition_transports", "OMPI_MCA_ess_base_jobid", "PMIX_NAMESPACE"})) {
        return rank;
    }
    if (auto rank = rank_in("PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PMI_KVSNAME"})) {
        rank->presumed = rank->number == 0 && is_in_slurms_terminal();
        return rank;
    }
    return slurm_rank();
}

Text<48> spelling_of(const Rank& rank) {
    return Text<48>(rank.number, '/', rank.size, '/', Hex{rank.job}, '/', rank.job_has_id ? "i" : "",
                    rank.presumed ? "p" : "");
}

std::optional<Rank> parse_rank(std::string_view spelling) {
    const auto number = parse_unsigned(take_field(spelling, '/'));
    std::optional<Rank> rank = possible_rank(number, parse_unsigned(take_field(spelling, '/')));
    const auto job = parse_unsigned(take_field(spelling, '/'), 16);
    if (!rank || !job) return std::nullopt;
    rank->job = *job;
    rank->job_has_id = spelling.starts_with('i');
    rank->presumed = spelling.ends_with('p');
    return rank;
}

}  // namespace perfregion
