#include "preload/regions/tree.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/recording/histogram.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {
namespace {

// A histogram is 2 KB a column. A process's first nodes get one at once, so that their second call is
// already fast; later ones must earn it by filling their early samples.
constexpr uint64_t kNodesWithHistogramAtOnce = 1024;

}  // namespace

template <class T>
Stored<T> Tree::new_record(size_t tail_bytes) {
    if (store_ != nullptr) return store_->allocate<T>(tail_bytes);
    return {arena_.make<T>(tail_bytes), 0};
}

bool Tree::plant(const Shape& shape, Store* store, uint64_t thread_offset) {
    shape_ = &shape;
    store_ = store;
    thread_offset_ = thread_offset;
    header_ = store != nullptr ? store->header() : nullptr;
    top = root_ = arena_.make<Slot>();
    spare_call = new_call();
    if (root_ == nullptr || spare_call == nullptr) return false;
    root_->open_as = kSettled;
    return true;
}

Name* Tree::name(const char* text) {
    uint64_t hash = kHashStart;
    size_t length = 0;
    for (; text[length] != '\0'; ++length) {
        if (length == layout::kMaxNameBytes) return past_limit();
        hash = hash_step(hash, static_cast<unsigned char>(text[length]));
    }
    const std::string_view view(text, length);
    if (Name* known = names_.find(hash, [&](const Name& name) { return name.text == view; })) return known;

    if (store_ != nullptr && store_->is_full_of_nodes()) return past_limit();
    const auto stored = new_record<layout::NameRecord>(length + 1);
    if (stored.record == nullptr) return nullptr;
    char* copy = layout::tail_of<char>(stored.record);
    std::memcpy(copy, text, length);
    stored.record->length = length;
    publish(*stored.record, layout::Kind::name);

    auto* name = arena_.make<Name>();
    if (name == nullptr) return nullptr;
    name->hash = hash;
    name->text = {copy, length};
    name->offset = stored.offset;
    return names_.insert(*name, arena_) ? name : nullptr;
}

Slot* Tree::child(Slot& parent, Name& name) {
    const uint64_t hash = hash_step(name.hash, reinterpret_cast<uintptr_t>(&parent));
    const auto matches = [&](const Slot& slot) { return slot.parent == &parent && slot.name == &name; };
    if (Slot* known = slots_.find(hash, matches)) return known;

    Slot* namesake = name.has_slot ? &parent : root_;
    while (namesake != root_ && namesake->name != &name) namesake = namesake->parent;
    const bool full = parent.depth == layout::kMaxDepth || (store_ != nullptr && store_->is_full_of_nodes());
    if (full && namesake == root_) return past_limit();

    auto* slot = arena_.make<Slot>(call_tail_bytes());
    if (slot == nullptr) return nullptr;
    slot->parent = &parent;
    slot->hash = hash;
    slot->name = &name;
    slot->namesake = namesake == root_ ? nullptr : namesake;
    slot->depth = parent.depth + 1;
    name.has_slot = true;
    return slots_.insert(*slot, arena_) ? slot : nullptr;
}

bool Tree::give_node(Slot& slot) {
    if (slot.node != nullptr) return true;
    const bool histogram_at_once = store_ == nullptr || store_->nodes() < kNodesWithHistogramAtOnce;
    const auto stored = new_record<layout::NodeRecord>(totals::tail_bytes(*shape_));
    if (stored.record == nullptr) return false;
    if (store_ != nullptr) store_->count_node();
    slot.node = stored.record;
    slot.offset = stored.offset;
    slot.node->thread = thread_offset_;
    slot.node->parent = slot.parent->offset;
    slot.node->name = slot.name->offset;
    totals::initialise(*slot.node, *shape_);
    publish(*slot.node, layout::Kind::node);
    if (histogram_at_once) give_histogram(slot);
    return true;
}

bool Tree::give_histogram(Slot& slot) {
    const auto stored =
        new_record<layout::HistogramRecord>(size_t{shape_->columns} * histogram::kBuckets * sizeof(uint32_t));
    if (stored.record == nullptr) return false;
    slot.buckets = layout::tail_of<uint32_t>(stored.record);
    totals::move_early_samples(*slot.node, *shape_, slot.buckets);
    publish(*stored.record, layout::Kind::histogram);
    std::atomic_thread_fence(std::memory_order_release);
    slot.node->histogram = stored.offset;
    return true;
}

Call* Tree::new_call() { return arena_.make<Call>(call_tail_bytes()); }

void Tree::drop_begin() {
    ++dropped_open;
    if (header_ != nullptr) tally(hit_limit_ ? header_->past_limits : header_->out_of_space);
    hit_limit_ = false;
}

// The two swap their baselines' memory, so that each call keeps at most one.
void Tree::copy(Call& from, Call& to) const {
    uint64_t* spare_baseline = to.baseline;
    to = from;
    std::memcpy(to.start(), from.start(), call_tail_bytes());
    from.baseline = spare_baseline;
}

}  // namespace perfregion
