#include "preload/process/team_total.hpp"

#include "preload/process/process.hpp"

namespace perfregion {

void TeamTotal::begin(const Team& team, bool from_start) {
    if (has_begun_) return;
    from_start_ = from_start;
    generation_ = team.generation();
    has_begun_ = team.read(setup.shape.at_start, first_snapshot_, generation_);
}

void TeamTotal::leave_out(const uint64_t* growth) {
    for (uint32_t c = 0; c < setup.shape.columns; ++c) left_out_[c] += growth[c];
}

void TeamTotal::record(const Team& team) const {
    const Shape& shape = setup.shape;
    uint64_t snapshot[Shape::kMaxWords]{};
    if (!has_begun_ || !team.read(shape.at_stop, snapshot, generation_)) return;
    layout::TeamRecord* record = process->store.allocate<layout::TeamRecord>(shape.totals_bytes()).record;
    if (record == nullptr) return;
    record->from_start = from_start_ ? 1 : 0;
    auto* totals = layout::tail_of<uint64_t>(record);
    shape.write_totals(first_snapshot_, snapshot, left_out_, totals);
    publish(*record, layout::Kind::team);
}

}  // namespace perfregion
