#include "preload/regions/tree.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/base/sys.hpp"
#include "common/recording/histogram.hpp"
#include "preload/callers/callers.hpp"
#include "preload/regions/spelling.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {

namespace {

// A histogram is 2 KB a column. A process's first nodes get one at once, so that their second call is
// already fast; later ones must earn it by filling their early values.
constexpr uint64_t kNodesWithHistogramAtOnce = 1024;

struct NameKey {
    std::string_view text;  // cut off just past the limit
    Origin origin;
    uint64_t hash;
};

NameKey key_of(const char* name, Origin origin) {
    const std::string_view text = Spelling(name).text();
    return {text, origin, hash_text(hash_step(kHashStart, static_cast<uint64_t>(origin)), text)};
}

Name* find(const Table<Name>& names, const NameKey& key) {
    return names.find(key.hash,
                      [&](const Name& name) { return name.origin == key.origin && name.text == key.text; });
}

RuleNumbers rules_for(const NameKey& key, const Hook* hook, std::span<const Rule> rules) {
    const bool is_planned = hook != nullptr && hook->has_rules;
    RuleNumbers numbers = is_planned ? hook->rules : RuleNumbers{};
    for (const Rule& rule : rules) {
        if (!thins(rule.option)) continue;
        if (rule.names(key.text, key.origin) || (!is_planned && rule.names_as_glob(key.text, key.origin)))
            numbers[rule.option] = std::max(numbers[rule.option], rule.number);
    }
    return numbers;
}

// libc keeps a thread's variables at the top of its stack. The first thread's stack is above all else.
uintptr_t top_of_own_stack() {
    const bool is_first = sys::call(SYS_gettid) == sys::call(SYS_getpid);
    return is_first ? 0 : reinterpret_cast<uintptr_t>(&thread_muting);
}

}  // namespace

template <class T>
Stored<T> Tree::new_record(size_t tail_bytes) {
    if (settings_.store != nullptr) return settings_.store->allocate<T>(tail_bytes);
    return {arena_.make<T>(tail_bytes), 0};
}

bool Tree::plant(const TreeSettings& settings) {
    settings_ = settings;
    stack_top_ = top_of_own_stack();
    top = root_ = arena_.make<Slot>();
    spare_call = new_call();
    if (root_ == nullptr || spare_call == nullptr) return false;
    root_->children = {};
    root_->open_as = kSettled;
    root_->outlives_frame = UINTPTR_MAX;
    return true;
}

Name* Tree::known_name(const char* text, Origin origin) const { return find(names_, key_of(text, origin)); }

Name* Tree::name(const char* text_or_hook) {
    const Hook* hook = as_hook(text_or_hook);
    const NameKey key =
        hook != nullptr ? key_of(hook->name, hook->origin) : key_of(text_or_hook, Origin::marker);
    if (Name* known = find(names_, key)) return known;

    const size_t length = key.text.size();
    if (is_full() || length > layout::kMaxNameBytes) return past_limit();
    const auto stored = new_record<layout::NameRecord>(length + 1 + sizeof(RuleNumbers));
    if (stored.record == nullptr) return nullptr;
    char* copy = layout::tail_of<char>(stored.record);
    std::memcpy(copy, key.text.data(), length);
    const std::span all_rules(settings_.rules, settings_.rule_count);
    const RuleNumbers rules = rules_for(key, hook, all_rules);
    std::memcpy(copy + length + 1, &rules, sizeof rules);
    stored.record->length = static_cast<uint32_t>(length);
    stored.record->origin = key.origin;
    publish(*stored.record, layout::Kind::name);

    auto* name = arena_.make<Name>(shape().columns * sizeof(int64_t));
    if (name == nullptr) return nullptr;
    name->hash = key.hash;
    name->kept = reinterpret_cast<int64_t*>(name + 1);
    name->text = {copy, length};
    name->offset = stored.offset;
    name->origin = key.origin;
    name->hook = hook;
    name->thinning = thinning_by(rules, all_rules, settings_.thinning);
    return names_.insert(*name, arena_) ? name : nullptr;
}

Callers* Tree::callers(std::span<const uintptr_t> addresses) {
    uint64_t hash = kHashStart;
    for (const uintptr_t address : addresses) hash = hash_step(hash, address);
    const auto matches = [&](const Callers& known) { return std::ranges::equal(known.addresses, addresses); };
    if (Callers* known = callers_.find(hash, matches)) return known;

    if (is_full()) return past_limit();
    auto* callers = arena_.make<Callers>(addresses.size_bytes());
    if (callers == nullptr) return nullptr;
    auto* copy = reinterpret_cast<uintptr_t*>(callers + 1);
    std::ranges::copy(addresses, copy);
    *callers = {nullptr, hash, {copy, addresses.size()}, record_callers(*settings_.store, addresses)};
    return callers->offset != 0 && callers_.insert(*callers, arena_) ? callers : nullptr;
}

Slot* Tree::child(Slot& parent, Name& name, Callers* callers) {
    const uint64_t hash =
        hash_step(name.hash + (callers != nullptr ? callers->hash : 0), reinterpret_cast<uintptr_t>(&parent));
    const auto matches = [&](const Slot& slot) {
        return slot.parent == &parent && slot.name == &name && slot.callers == callers;
    };
    if (Slot* known = slots_.find(hash, matches)) return known;

    Slot* namesake = name.slots != nullptr ? &parent : root_;
    while (namesake != root_ && namesake->name != &name) namesake = namesake->parent;
    const bool full = parent.depth == layout::kMaxDepth || is_full();
    if (full && namesake == root_) return past_limit();

    auto* slot = arena_.make<Slot>(call_tail_bytes());
    if (slot == nullptr) return nullptr;
    slot->parent = &parent;
    slot->children = {};
    slot->hash = hash;
    slot->name = &name;
    slot->callers = callers;
    slot->costs = settings_.costs[index_of(name.origin)];
    slot->to_skip = name.thinning.skip;
    slot->every = name.thinning.every;
    slot->outlives_frame = name.traits().ends_with_frame ? 0 : UINTPTR_MAX;
    slot->namesake = namesake == root_ ? nullptr : namesake;
    slot->depth = parent.depth + 1;
    slot->next_of_name = std::exchange(name.slots, slot);
    parent.has_children = true;
    return slots_.insert(*slot, arena_) ? slot : nullptr;
}

bool Tree::give_node(Slot& slot) {
    if (slot.node != nullptr) return true;
    const bool histogram_at_once =
        settings_.store == nullptr || settings_.store->nodes() < kNodesWithHistogramAtOnce;
    const auto stored = new_record<layout::NodeRecord>(totals::tail_bytes(shape()));
    if (stored.record == nullptr) return false;
    if (settings_.store != nullptr) settings_.store->count_node();
    slot.node = stored.record;
    slot.offset = stored.offset;
    slot.node->thread = settings_.thread_offset;
    slot.node->parent = slot.parent->offset;
    slot.node->name = slot.name->offset;
    slot.node->callers = slot.callers != nullptr ? slot.callers->offset : 0;
    totals::initialise(*slot.node, shape());
    publish(*slot.node, layout::Kind::node);
    if (histogram_at_once) give_histogram(slot);
    return true;
}

bool Tree::give_histogram(Slot& slot) {
    const auto stored =
        new_record<layout::HistogramRecord>(size_t{shape().columns} * histogram::kBuckets * sizeof(uint32_t));
    if (stored.record == nullptr) return false;
    slot.buckets = layout::tail_of<uint32_t>(stored.record);
    totals::move_early_values(*slot.node, shape(), slot.buckets);
    publish(*stored.record, layout::Kind::histogram);
    std::atomic_thread_fence(std::memory_order_release);
    slot.node->histogram = stored.offset;
    return true;
}

Call* Tree::new_call() { return arena_.make<Call>(call_tail_bytes()); }

void Tree::drop_begin() {
    ++dropped_open;
    if (settings_.store != nullptr) tally(hit_limit_ ? header().past_limits : header().out_of_space);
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
