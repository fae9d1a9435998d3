#include "common/recording/rank.hpp"

#include <initializer_list>

#include "common/base/strings.hpp"
#include "common/recording/hydra.hpp"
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

bool has_value(const char* variable) { return !environment_value(variable).empty(); }

// `job_variables` must be the same on every host of a job. `size_variable` is null if there is none.
std::optional<Rank> rank_in(const char* rank_variable, const char* size_variable,
                            std::initializer_list<const char*> job_variables) {
    const auto number = parse_unsigned(environment_value(rank_variable));
    if (!number) return std::nullopt;
    const std::string_view size = size_variable != nullptr ? environment_value(size_variable) : "";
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
bool is_in_slurms_terminal() { return has_value("SLURM_PTY_PORT"); }

std::optional<Rank> slurm_rank() {
    constexpr uint64_t kFirstSpecialStep = 0xfffffff0;  // the batch script, or the shell of salloc
    const bool in_step =
        parse_unsigned(environment_value("SLURM_STEP_ID")).value_or(kFirstSpecialStep) < kFirstSpecialStep;
    const bool has_step_size = in_step && has_value("SLURM_STEP_NUM_TASKS");
    std::optional<Rank> rank =
        rank_in("SLURM_PROCID", has_step_size ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS",
                {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"});
    if (!rank || rank->number != 0) return rank;
    // Where Slurm itself started the task, it would have named the step.
    if (!in_step && has_value("SLURM_TASK_PID")) return std::nullopt;
    rank->presumed = !in_step || is_in_slurms_terminal();
    return rank;
}

std::optional<Rank> open_mpi_rank() {
    // Flux hands its tasks the rank of its own broker, or one with no size or id, but then no namespace.
    if (has_value("FLUX_TASK_RANK") && !has_value("PMIX_NAMESPACE")) return std::nullopt;
    // Spectrum MPI numbers its namespaces anew in each of LSF's jobs.
    if (has_value("JSM_NAMESPACE_RANK"))
        return rank_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE", "LSB_JOBID"});
    return rank_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                   {"OMPI_MCA_orte_precondition_transports", "OMPI_MCA_ess_base_jobid", "PMIX_NAMESPACE"});
}

// Another launcher may have started Hydra's proxies, in several jobs, so that one's ids are left out.
std::optional<Rank> hydra_rank() {
    if (!has_value("MPI_LOCALNRANKS")) return std::nullopt;
    if (has_value("I_MPI_HYDRA_UUID")) return rank_in("PMI_RANK", "PMI_SIZE", {"I_MPI_HYDRA_UUID"});
    return rank_in("PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PMI_KVSNAME"});
}

std::optional<Rank> pmi_rank() {
    std::optional<Rank> rank = rank_in(
        "PMI_RANK", "PMI_SIZE",
        {"PMI_JOBID", "PMI_KVSNAME", "I_MPI_HYDRA_UUID", "PALS_APID", "FLUX_JOB_ID", "FLUX_JOB_ID_PATH"});
    if (rank) rank->presumed = rank->number == 0 && is_in_slurms_terminal();
    return rank;
}

std::optional<Rank> pmi_port_rank() {
    return has_value("PMI_PORT") ? rank_in("PMI_ID", nullptr, {"I_MPI_HYDRA_UUID"}) : std::nullopt;
}

// An id is unique only within its instance, which the path names.
std::optional<Rank> flux_rank() {
    return rank_in("FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID", "FLUX_JOB_ID_PATH"});
}

std::optional<Rank> jsrun_rank() {
    return rank_in("JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", {"PMIX_NAMESPACE", "LSB_JOBID"});
}

// srun sets the variables of PALS and of PMIx too, with ids of its own, and it also tells the size.
std::optional<Rank> pals_rank() {
    std::string_view id = environment_value("PALS_APID");
    const bool is_slurms =
        has_value("SLURM_JOB_ID") && take_field(id, '.') == environment_value("SLURM_JOB_ID");
    return is_slurms ? std::nullopt : rank_in("PALS_RANKID", nullptr, {"PALS_APID"});
}

std::optional<Rank> pmix_rank() {
    const bool is_slurms = environment_value("PMIX_NAMESPACE").starts_with("slurm.pmix.");
    return is_slurms ? std::nullopt : rank_in("PMIX_RANK", nullptr, {"PMIX_NAMESPACE"});
}

}  // namespace

// A launcher comes before those that may have started it. Slurm is last: under mpirun, its variables are
// those of the script or of a host's daemon.
std::optional<Rank> rank_from_environment() {
    for (const auto from_launcher : {open_mpi_rank, hydra_rank, pmi_rank, pmi_port_rank, flux_rank,
                                     jsrun_rank, pals_rank, pmix_rank, slurm_rank}) {
        if (const std::optional<Rank> rank = from_launcher()) return rank;
    }
    return std::nullopt;
}

std::optional<Rank> rank_among_peers() {
    std::optional<Rank> rank = rank_from_environment();
    if (!rank || !rank->has_peers()) return std::nullopt;
    // With neither a size nor an id, the higher ranks of a job would join a smaller one before it.
    if (rank->size == 0 && !rank->job_has_id) {
        const HydraJob job = job_of_hydra_proxy();
        add_to_hash(rank->job, job.view());
        rank->job_has_id = !job.empty();
    }
    return rank;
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
