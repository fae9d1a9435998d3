#include "preload/process/rank.hpp"

#include <algorithm>

#include "common/recording/job.hpp"
#include "common/recording/manifest.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace {

constinit std::optional<Rank> own_rank;

}  // namespace

void find_rank() {
    // All that a rank starts belongs to it, whatever its variables say.
    own_rank = setup.run.rank && !setup.run.rank->presumed ? setup.run.rank : rank_from_environment();
    if (!own_rank) own_rank = setup.run.rank;
    if (!own_rank) return;
    if (!own_rank->presumed) claim_rank_folder_if_remote(setup.run, *own_rank);
}

void send_totals() {
    auto* record = layout::tail_of<layout::RankRecord>(process->store.header());
    if (record->kind == layout::Kind::rank && record->in_flux != 0 && process->store.write_back())
        record->in_flux = 0;
}

bool record_rank(bool in_live_folder) {
    if (!own_rank) return true;
    layout::RankRecord* record = process->store.allocate<layout::RankRecord>().record;
    if (record == nullptr) return false;
    record->job = own_rank->job;
    record->number = own_rank->number;
    record->job_size = own_rank->size;
    record->presumed = own_rank->presumed ? 1 : 0;
    record->in_flux = in_live_folder ? 0 : 1;
    const auto host = this_host();
    std::ranges::copy(host.view(), record->host);
    publish(*record, layout::Kind::rank);
    return true;
}

}  // namespace perfregion
