#include "preload/adapters/inquiry.hpp"

#include "preload/regions/spelling.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {

Inquiry::Inquiry(const char* name) : thread_(admit_if_set_up()) {
    if (thread_ != nullptr && Spelling(name).address() != nullptr)
        name_ = thread_->tree.known_name(name, Origin::marker);
}

Inquiry::~Inquiry() {
    if (thread_ != nullptr) thread_->open_gate();
}

template <class Visit>
void Inquiry::for_each_slot(Visit visit) const {
    for (Slot* slot = name_ != nullptr ? name_->slots : nullptr; slot != nullptr; slot = slot->next_of_name) {
        if (slot->node != nullptr) visit(*slot);
    }
}

bool Inquiry::is_open() const {
    if (name_ == nullptr) return false;
    const Slot* slot = thread_->tree.top;
    while (slot != nullptr && slot->name != name_) slot = slot->parent;
    return slot != nullptr || name_->shelved != 0;
}

uint64_t Inquiry::calls() const {
    uint64_t calls = 0;
    for_each_slot([&](const Slot& slot) { calls += slot.node->calls; });
    return calls;
}

std::optional<uint64_t> Inquiry::total(uint32_t column) const {
    if (column == layout::kNoColumn) return std::nullopt;
    uint64_t sum = 0;
    bool counted = true;
    for_each_slot([&](const Slot& slot) {
        const Shape& shape = *thread_->shape;
        layout::NodeRecord& node = *slot.node;
        const uint64_t bank = node.calls & 1;
        const layout::ColumnTotals& totals = totals::columns_of(node)[column];
        sum += totals.raw[bank] - static_cast<uint64_t>(totals.cost[bank]);
        if (column != layout::kTimeColumn && node.missed_calls != 0) counted = false;
        const uint64_t whole_columns = shape.counted([&](uint32_t group) {
            const layout::GroupTotals& times = totals::groups_of(node, shape)[group];
            return layout::GroupTotal{times.enabled[bank], times.running[bank]};
        });
        if ((whole_columns >> column & 1) == 0) counted = false;
    });
    if (!counted) return std::nullopt;
    return static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(sum), 0));
}

void Inquiry::reset() {
    for_each_slot([&](Slot& slot) {
        if (slot.node->begun == 0) return;
        Tree& tree = thread_->tree;
        totals::clear(*slot.node, slot.buckets, tree.shape());
        // The regions inside keep their calls, so they no longer lie within it.
        const uint64_t outlived = slot.node->outlived = slot.has_children ? 1 : 0;
        name_->last = nullptr;
        name_->kept_for = nullptr;
        if (!tree.settings().series) return;
        // The series names its calls by their node, so later ones need another.
        slot.node = nullptr;
        slot.buckets = nullptr;
        thread_->forget_children();
        if (tree.give_node(slot)) slot.node->outlived = outlived;
    });
}

}  // namespace perfregion
