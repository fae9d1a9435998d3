#include "preload/threads/simulated_regions.hpp"

#include "events/simulated.hpp"
#include "preload/support/simulation.hpp"

namespace perfregion {
namespace {

// offsetof is not defined for these types.
uint64_t offset_in(const auto& whole, const auto& part) {
    return reinterpret_cast<uintptr_t>(&part) - reinterpret_cast<uintptr_t>(&whole);
}

}  // namespace

void show_regions_to_simulator(const Thread& thread) {
    if (!is_simulated()) return;
    Slot& slot = *thread.tree.root();
    const layout::NodeRecord record{};
    const simulator::RegionLayout offsets{.top = offset_in(thread, thread.tree.top),
                                          .interrupting = offset_in(thread, thread.interrupting),
                                          .open_as = offset_in(slot, slot.open_as),
                                          .owner = offset_in(slot, slot.call.owner),
                                          .skipped = offset_in(slot, slot.call.skipped),
                                          .started = offset_in(slot, slot.call.start()[word::kTime]),
                                          .node_offset = offset_in(slot, slot.offset),
                                          .record = offset_in(slot, slot.node),
                                          .calls = offset_in(record, record.calls),
                                          .inner_calls = offset_in(record, record.inner_calls),
                                          .settled = reinterpret_cast<uintptr_t>(kSettled)};
    simulator::request(simulator::kNameRegions, reinterpret_cast<uintptr_t>(&current_thread),
                       reinterpret_cast<uintptr_t>(&offsets));
}

}  // namespace perfregion
