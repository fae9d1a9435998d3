#include "binary/probes/probe_code.hpp"

#include <deque>
#include <utility>

#include "binary/code/x86_64.hpp"

namespace perfregion::binary {
namespace {

using plan::Base;

constexpr int kJumpsBeforeProbe = 2;
constexpr int32_t kRedZone = 128;
constexpr uint64_t kCacheLine = 64;
constexpr uint8_t kShortJump = 0xeb;
constexpr uint8_t kBreakpoint = 0xcc;

// How the added jumps stand, on the way to some point of the new code.
enum class Balance : uint8_t {
    even,
    awaits_probe,    // the two before a probe have run
    owes_jump,       // a probe has run, and not yet the one after it
    owes_hook_jump,  // likewise a hook's jump back, which goes through memory
};

class Writer {
public:
    Writer(const Object& object, const FlowGraph& graph, const Placement& placement,
           const FrameRules& frame_rules)
        : object_(object),
          graph_(graph),
          placement_(placement),
          moves_(placement.moves),
          frame_rules_(frame_rules) {}

    ProbeCode write() {
        std::vector<Stretch> stretches = placement_.layout.stretches;
        std::stable_partition(stretches.begin(), stretches.end(),
                              [&](const Stretch& stretch) { return is_hooks(stretch); });
        for (const Stretch& stretch : stretches) write_entry(stretch);
        for (const Stretch& stretch : placement_.layout.stretches) {
            if (is_copied(stretch.first)) write_copy(stretch);
        }
        for (const NodeId id : moves_.redirected) {
            if (!moves_.moved.contains(id)) write_redirection(id);
        }
        for (; !departures_.empty(); departures_.pop_front()) write_departure(departures_.front());
        write_literals();
        for (const auto& [fixup, id] : inner_jumps_) out_.fixups[fixup].target += offsets_.at(id);
        return {std::move(out_), std::move(patches_)};
    }

private:
    // An edge that a branch takes, and whose probes come later in the code.
    struct Departure {
        Edge edge;
        Balance balance;
        size_t fixup;
    };
    struct Literal {
        uint64_t value;
        Base base;
        auto operator<=>(const Literal&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
    };

    uint64_t here() const { return out_.bytes.size(); }
    bool is_hooks(const Stretch& stretch) const { return moves_.is_hooked && stretch.first == graph_.entry; }
    bool is_copied(NodeId id) const { return moves_.is_in_same_copy(id, id); }

    // For the instruction that is put next. Without a node it is one of ours.
    void announce(const Node* original = nullptr) {
        plan::StandIn stand_in{0, static_cast<uint32_t>(here()), 0};
        if (original != nullptr)
            stand_in = {original->address, stand_in.at, original->size, original->flow != Flow::next};
        stand_in.added_jumps_before = std::exchange(added_jumps_before_, 0);
        out_.stand_ins.push_back(stand_in);
    }

    void jump_on() {
        announce();
        out_.put(kShortJump, int8_t{0});
    }

    // push, or call, through memory.
    void use_literal(uint8_t operation, Literal literal) {
        out_.put(uint8_t{0xff}, operation);
        literal_uses_.emplace(literal, out_.fixups.size());
        x86_64::emit_relative_field(out_, 0, Base::code);
    }
    void push_literal(Literal literal) { use_literal(0x35, literal); }
    void call_literal(Literal literal) { use_literal(0x15, literal); }

    void write_literals() {
        out_.bytes.resize(here() + -here() % sizeof(uint64_t), kBreakpoint);
        std::optional<Literal> last;
        for (const auto& [literal, fixup] : literal_uses_) {
            if (std::exchange(last, literal) != literal) out_.put_address(literal.value, literal.base);
            out_.fixups[fixup].target += here() - sizeof(uint64_t);
        }
    }

    // lea or mov into rsi, after the probe's first two instructions.
    void load_frame_address(CfaRule rule) {
        constexpr uint8_t kEncodings[] = {0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15};
        const uint8_t base = kEncodings[rule.dwarf_register];
        const int64_t shift = rule.dwarf_register == x86_64::kStackPointer ? kRedZone + 8 : 0;
        out_.put(static_cast<uint8_t>(0x48 | base >> 3), static_cast<uint8_t>(rule.is_indirect ? 0x8b : 0x8d),
                 uint8_t{0xb4}, static_cast<uint8_t>(0x20 | (base & 7)),
                 static_cast<int32_t>(rule.offset + shift));
    }

    // As `probe` in common/arch/hooks/x86_64.S. With none, it ends no loop.
    void write_probe(std::optional<Probe> probe, NodeId at, Balance& balance) {
        if (balance == Balance::owes_jump || balance == Balance::owes_hook_jump) pay_jump(balance);
        for (int i = 0; balance == Balance::even && i < kJumpsBeforeProbe; ++i) jump_on();
        announce();
        out_.put(uint32_t{0x24648d48}, static_cast<int8_t>(-kRedZone));  // lea -128(%rsp), %rsp
        announce();
        out_.put(uint8_t{0x56});  // push %rsi
        announce();
        const std::optional<CfaRule>& rule = frame_rules_[at];
        if (!rule) throw UnknownFrame{graph_[at].address};
        load_frame_address(*rule);
        // An unwinder takes it for a return address, and looks at the byte before.
        const Literal place{graph_[at].address + 1, Base::file};
        announce();
        push_literal(place);
        announce();
        const auto number =
            probe ? std::ranges::find(placement_.loops, probe->loop) - placement_.loops.begin() : 0;
        push_literal(probe ? Literal{static_cast<uint64_t>(number), Base::loop} : place);
        announce();
        call_literal({0, probe && probe->begins ? Base::loop_begin : Base::loop_end});
        balance = Balance::owes_jump;
    }

    void write_probes(const Probes& probes, NodeId at, Balance& balance) {
        for (const Probe& probe : probes) write_probe(probe, at, balance);
    }

    // Returns the fixup of its target.
    size_t pay_jump_to(uint64_t target, Base base, Balance balance) {
        announce();
        if (balance == Balance::owes_hook_jump) {
            x86_64::emit_absolute_jump(out_, target, base);
        } else {
            x86_64::emit_jump(out_, target, base);
        }
        return out_.fixups.size() - 1;
    }

    void pay_jump(Balance& balance) {
        const size_t fixup = pay_jump_to(0, Base::code, balance);
        out_.fixups[fixup].target += here();
        balance = Balance::even;
    }

    // A jump back may only follow a probe.
    void owe_jump(NodeId at, Balance& balance) {
        if (balance == Balance::awaits_probe || balance == Balance::even)
            write_probe(std::nullopt, at, balance);
    }

    const Probes& probes_at_source(const Edge& edge) const {
        static const Probes none;
        const auto found = placement_.demands.on_edges.find(edge);
        return found == placement_.demands.on_edges.end() || moves_.served_at_target.contains(edge)
                   ? none
                   : found->second;
    }

    // The probes of an edge, and the jump to its target.
    void leave_by(const Edge& edge, Balance balance) {
        const Node& source = graph_[edge.from];
        const NodeId at = edge.to != kOutside ? edge.to : edge.from;
        write_probes(probes_at_source(edge), at, balance);
        owe_jump(at, balance);
        if (moves_.is_in_same_copy(edge.from, edge.to) || moves_.absorbed.contains(edge.to)) {
            inner_jumps_.emplace(pay_jump_to(0, Base::code, balance), edge.to);
        } else {
            pay_jump_to(edge.way == Edge::taken ? source.target : source.end(), Base::file, balance);
        }
    }

    void write_departure(const Departure& departure) {
        out_.fixups[departure.fixup].target += here();
        leave_by(departure.edge, departure.balance);
    }

    const Edge* edge_of(NodeId id, Edge::Way way) const {
        const auto found = std::ranges::find(graph_[id].out, way, &Edge::way);
        return found != graph_[id].out.end() ? &*found : nullptr;
    }

    // The callee returns into the function itself. The push stands for the call, and the jump is the one
    // owed.
    void write_call(NodeId id, Balance balance) {
        const Node& node = graph_[id];
        owe_jump(id, balance);
        announce(&node);
        push_literal({node.end(), Base::file});
        announce();
        const Bytes bytes = object_.bytes(node.address, node.size);
        if (balance == Balance::owes_hook_jump && node.has_target())
            return x86_64::emit_absolute_jump(out_, node.target);
        x86_64::emit_instruction(out_, bytes, node.address, node.target, Base::file);
    }

    void write_instruction(NodeId id, Balance balance) {
        const Node& node = graph_[id];
        if (node.is_call()) return write_call(id, balance);
        if (node.ends_flow() && !node.has_target() && balance != Balance::even) {
            owe_jump(id, balance);
            pay_jump(balance);
        }
        announce(&node);
        x86_64::emit_instruction(out_, object_.bytes(node.address, node.size), node.address, 0, Base::code);
        const Edge* taken = edge_of(id, Edge::taken);
        if (taken == nullptr) return;
        if (moves_.is_in_same_copy(id, taken->to) && probes_at_source(*taken).empty()) {
            inner_jumps_.emplace(out_.fixups.size() - 1, taken->to);
        } else {
            departures_.push_back({*taken, balance, out_.fixups.size() - 1});
        }
    }

    void write_arrival(NodeId id, Balance& balance) {
        const auto probes = moves_.on_arrival.find(id);
        if (probes != moves_.on_arrival.end()) write_probes(probes->second, id, balance);
    }

    void write_window(const Stretch& stretch, Balance balance) {
        for (NodeId id = stretch.first; id <= stretch.last; ++id) {
            write_arrival(id, balance);
            write_instruction(id, balance);
            const Edge* next = edge_of(id, Edge::next);
            if (next == nullptr) continue;
            if (id == stretch.last) return leave_by(*next, balance);
            write_probes(probes_at_source(*next), next->to, balance);
        }
    }

    void write_copy(const Stretch& stretch) {
        const NodeId before = stretch.first - 1;
        const Edge* falls_in = stretch.first != 0 ? edge_of(before, Edge::next) : nullptr;
        if (falls_in == nullptr || !moves_.is_in_same_copy(before, stretch.first))
            out_.bytes.resize(here() + (graph_[stretch.first].address - here()) % kCacheLine, kBreakpoint);
        for (NodeId id = stretch.first; id <= stretch.last; ++id) {
            offsets_[id] = here();
            write_instruction(id, Balance::even);
            const Edge* next = edge_of(id, Edge::next);
            if (next != nullptr &&
                (!moves_.is_in_same_copy(id, next->to) || !probes_at_source(*next).empty()))
                leave_by(*next, Balance::even);
        }
    }

    Code& patch(uint64_t address, uint64_t size) {
        return patches_.emplace_back(CodePatch{{address, size}, {}}).code;
    }

    // The byte of a short jump that ends at `end`, and its hop to the code that is put next.
    void reach_by_hop(Code& short_jump, uint64_t end, uint64_t hop) {
        short_jump.put(static_cast<int8_t>(hop - end));
        x86_64::emit_jump(patch(hop, kLongJumpBytes), here(), Base::code);
    }

    Balance arrive_after(int jumps) {
        added_jumps_before_ = jumps;
        for (; jumps < kJumpsBeforeProbe; ++jumps) jump_on();
        return Balance::awaits_probe;
    }

    Balance patch_start_of(const Stretch& stretch, Code& jump) {
        if (is_hooks(stretch)) {
            jump = x86_64::entry_patch();
            return Balance::owes_hook_jump;
        }
        const auto hop = placement_.layout.hops_of_stretches.find(stretch.first);
        if (hop == placement_.layout.hops_of_stretches.end()) {
            x86_64::emit_jump(jump, here(), Base::code);
            return arrive_after(1);
        }
        jump.put(kShortJump);
        reach_by_hop(jump, graph_[stretch.first].address + kShortJumpBytes, hop->second);
        return arrive_after(2);
    }

    void write_entry(const Stretch& stretch) {
        const Range replaced{graph_[stretch.first].address, stretch.bytes};
        if (!stretch.is_entered) {
            patch(replaced.address, replaced.size);
            if (is_copied(stretch.first)) return;
            offsets_[stretch.first] = here();
            return write_window(stretch, Balance::even);
        }
        Code jump;
        Balance balance = patch_start_of(stretch, jump);
        patch(replaced.address, replaced.size) = std::move(jump);
        if (!is_copied(stretch.first)) return write_window(stretch, balance);
        write_arrival(stretch.first, balance);
        owe_jump(stretch.first, balance);
        inner_jumps_.emplace(pay_jump_to(0, Base::code, balance), stretch.first);
    }

    void write_redirection(NodeId id) {
        const Node& node = graph_[id];
        const auto hop = placement_.layout.hops_of_branches.find(id);
        const bool is_short = hop != placement_.layout.hops_of_branches.end();
        const Bytes bytes = object_.bytes(node.address, node.size);
        Code branch;
        branch.copy(bytes.first(node.size - node.effect.target_bytes));
        if (is_short) {
            reach_by_hop(branch, node.end(), hop->second);
        } else {
            x86_64::emit_relative_field(branch, here(), Base::code);
        }
        patch(node.address, node.size) = std::move(branch);
        leave_by(*edge_of(id, Edge::taken), arrive_after(is_short ? 1 : 0));
    }

    const Object& object_;
    const FlowGraph& graph_;
    const Placement& placement_;
    const Moves& moves_;
    const FrameRules& frame_rules_;
    Code out_;
    std::vector<CodePatch> patches_;
    uint64_t added_jumps_before_ = 0;
    std::deque<Departure> departures_;
    // Each with the fixup that lacks its offset.
    std::multimap<Literal, size_t> literal_uses_;
    std::map<size_t, NodeId> inner_jumps_;
    std::map<NodeId, uint64_t> offsets_;
};

}  // namespace

ProbeCode write_probes(const Object& object, const FlowGraph& graph, const Placement& placement,
                       const FrameRules& frame_rules) {
    return Writer(object, graph, placement, frame_rules).write();
}

}  // namespace perfregion::binary
