#include "binary/flow/graph_reader.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "binary/files/walk.hpp"
#include "binary/flow/frames.hpp"
#include "binary/flow/jump_tables.hpp"

namespace perfregion::binary {

class GraphReader::Builder {
public:
    Builder(const GraphReader& reader, const Function& function) : reader_(reader), object_(reader.object_) {
        for (const Range& part : {body_of(function), function.cold}) add_part(part);
        add_unnamed_cold_parts();
        for (const Range& part : parts_) add_padding_after(part);
        std::ranges::sort(graph_.nodes, {}, &Node::address);
        if (const auto entry = graph_.node_at(function.address)) graph_.entry = *entry;
        find_spare_bytes_before(function.address);
    }

    FlowGraph finish() {
        if (graph_.nodes.empty()) doubt("its function's size is unknown");
        if (graph_.nodes.empty()) return std::move(graph_);
        graph_.connect({kOutside, graph_.entry, Edge::hidden});
        for (NodeId id = 0; id < graph_.size(); ++id) connect_direct_flow(id);
        for (const Range& part : parts_) {
            connect_landing_pads(part);
            for (const Jump& jump : jumps_into(reader_.object_, part)) {
                if (!is_in_parts(jump.source)) connect(kOutside, jump.target, Edge::hidden);
            }
        }
        connect_jump_tables();
        settle_unreached_code();
        return std::move(graph_);
    }

private:
    static constexpr uint64_t kFunctionAlignment = 16;

    void doubt(std::string clause) {
        if (graph_.doubt.empty()) graph_.doubt = std::move(clause);
    }

    bool is_in_parts(uint64_t address) const {
        return std::ranges::any_of(parts_, [&](Range part) { return part.contains(address); });
    }

    Node node_of(const Instruction& instruction, uint64_t address) const {
        Node node;
        static_cast<Instruction&>(node) = instruction;
        node.address = address;
        node.effect = x86_64::effect_of(object_.bytes(address, instruction.size), address);
        return node;
    }

    void add_part(Range part) {
        if (part.size == 0) return;
        parts_.push_back(part);
        const bool is_decoded = walk(object_, part, [&](const Instruction& instruction, uint64_t address) {
            graph_.nodes.push_back(node_of(instruction, address));
            return true;
        });
        if (!is_decoded) doubt("some of its function's bytes are not instructions");
    }

    // In a stripped file a cold part looks like a function that is called by a jump. But it jumps back, or
    // begins within a frame.
    void add_unnamed_cold_parts() {
        if (parts_.empty()) return;
        const std::vector<Jump> jumps_back = jumps_into(reader_.object_, parts_[0]);
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (size_t i = 0; i < graph_.nodes.size(); ++i) {
            const Node& node = graph_.nodes[i];
            if (!node.has_target() || node.is_call() || is_in_parts(node.target)) continue;
            const std::optional<Function> other = object_.function_at(node.target);
            if (!other || !other->symbols.empty() || slot_of_plt_entry(object_, node.target) != 0) continue;
            const Range part = body_of(*other);
            const bool jumps_back_here =
                std::ranges::any_of(jumps_back, [&](Jump jump) { return part.contains(jump.source); });
            if (jumps_back_here || !has_empty_frame(node.target)) add_part(part);
        }
    }

    void add_padding_after(Range part) {
        const Range gap{part.end(), -part.end() % kFunctionAlignment};
        walk(object_, gap, [&](const Instruction& instruction, uint64_t address) {
            Node node = node_of(instruction, address);
            if (!node.effect.may_be_padding() || is_in_parts(address) || object_.function_at(address))
                return false;
            graph_.nodes.push_back(std::move(node));
            return true;
        });
    }

    void find_spare_bytes_before(uint64_t entry) {
        const uint64_t start = entry - x86_64::kPatchSize;
        std::optional<Function> before;
        for (uint64_t gap = 1; gap <= kFunctionAlignment && !before; ++gap)
            before = object_.function_at(entry - gap);
        if (!before || before->size == 0 || body_of(*before).end() > start) return;
        bool is_spare = false;
        const bool is_decoded =
            walk(object_, {before->address, entry - before->address},
                 [&](const Instruction& instruction, uint64_t address) {
                     const bool is_own = body_of(*before).contains(address);
                     is_spare = is_own ? instruction.ends_flow()
                                       : is_spare && node_of(instruction, address).effect.may_be_padding();
                     return true;
                 });
        if (is_decoded && is_spare) graph_.spare_before = start;
    }

    bool has_empty_frame(uint64_t address) const {
        return object_.cfa_at(address).value_or(kEmptyFrame) == kEmptyFrame;
    }

    bool connect(NodeId from, uint64_t target, Edge::Way way) {
        const std::optional<NodeId> to = graph_.node_at(target);
        if (!to) doubt(fmt::format("its function has a jump into the instruction around {:#x}", target));
        return to && graph_.connect({from, *to, way});
    }

    // The rules after a call that does not return may be those of other code.
    bool may_return(const Node& call) const {
        return is_in_parts(call.end()) && !reader_.callees_.never_returns(call) &&
               object_.cfa_at(call.address) == object_.cfa_at(call.end());
    }

    void connect_direct_flow(NodeId id) {
        Node& node = graph_.nodes[id];
        if (!is_in_parts(node.address)) return;
        const uint64_t entry = graph_[graph_.entry].address;
        if (node.is_call()) {
            if (node.has_target() && node.target != entry && is_in_parts(node.target))
                doubt("its function calls into itself, past its entry");
            node.never_returns = !may_return(node);
            if (node.never_returns || !connect(id, node.end(), Edge::returned)) return;
            graph_.nodes[id + 1].follows_setjmp = reader_.callees_.returns_twice(node);
            return;
        }
        if (node.has_target() && is_in_parts(node.target)) connect(id, node.target, Edge::taken);
        if (node.has_target() && !is_in_parts(node.target)) graph_.connect({id, kOutside, Edge::taken});
        if (node.ends_flow() || node.effect.operation == Effect::trap) return;
        if (graph_.has_adjacent_next(id)) {
            graph_.connect({id, id + 1, Edge::next});
        } else {
            graph_.connect({id, kOutside, Edge::next});
        }
    }

    void connect_landing_pads(Range part) {
        const auto pads = object_.landing_pads(part.address);
        if (!pads) return doubt("its function's table of exception handlers cannot be read");
        for (const LandingPad& pad : *pads) {
            // In a stripped file it may be in a cold part that nothing jumps to.
            if (!is_in_parts(pad.address)) {
                doubt("its function has an exception handler outside its code");
                continue;
            }
            // A range may cover calls that cannot throw, even those that the pad itself makes.
            const NodeSet cleaning = pad.only_cleans_up ? reached_from(pad.address) : NodeSet();
            const auto first =
                std::ranges::lower_bound(graph_.nodes, pad.thrown_in.address, {}, &Node::address);
            for (auto id = static_cast<NodeId>(first - graph_.nodes.begin());
                 id < graph_.size() && pad.thrown_in.contains(graph_[id].address); ++id) {
                if (graph_[id].is_call() && !cleaning.has(id)) connect(id, pad.address, Edge::hidden);
            }
        }
    }

    NodeSet reached_from(uint64_t address) const {
        NodeSet start(graph_.size());
        if (const std::optional<NodeId> id = graph_.node_at(address)) start.add(*id);
        return reached(graph_, std::move(start), Direction::forward, [](const Edge&) { return true; });
    }

    std::optional<uint64_t> entry_of(JumpTable table, uint64_t address) const {
        const auto pointer = reader_.pointers_.find(address);
        if (!table.is_relative && pointer != reader_.pointers_.end()) return pointer->second;
        const size_t size = table.is_relative ? sizeof(int32_t) : sizeof(uint64_t);
        const Bytes bytes = object_.bytes(address, size);
        if (bytes.size() != size) return std::nullopt;
        return table.is_relative ? table.address + load<int32_t>(bytes) : load<uint64_t>(bytes);
    }

    // A table is taken to go on for as long as it could, up to other data that the function uses.
    std::set<NodeId> targets_of(JumpTable table) const {
        const auto next_data = data_.upper_bound(table.address);
        const uint64_t end = next_data != data_.end() ? *next_data : UINT64_MAX;
        std::set<NodeId> targets;
        for (uint64_t at = table.address; at < end;
             at += table.is_relative ? sizeof(int32_t) : sizeof(uint64_t)) {
            const std::optional<uint64_t> target = entry_of(table, at);
            const auto id = target && is_in_parts(*target) ? graph_.node_at(*target) : std::nullopt;
            // A case that cannot happen leads to the end.
            const bool is_end = std::ranges::any_of(parts_, [&](Range part) { return target == part.end(); });
            if (!id && !is_end) break;
            if (id) targets.insert(*id);
        }
        return targets;
    }

    // Addresses of its own instructions that the function, or data, holds other than as `tables` do.
    bool has_loose_labels(const std::map<NodeId, JumpTable>& tables) const {
        std::set<uint64_t> claimed;
        for (const auto& [id, table] : tables) claimed.insert(table.address);
        const auto is_label = [&](uint64_t address) {
            return address != graph_[graph_.entry].address && is_in_parts(address);
        };
        const auto is_loose = [&](uint64_t address) {
            const auto is_table = [&](bool is_relative) {
                return !claimed.contains(address) &&
                       is_label(entry_of({address, is_relative}, address).value_or(0));
            };
            return is_label(address) || is_table(true) || is_table(false);
        };
        return std::ranges::any_of(data_, is_loose) || std::ranges::any_of(parts_, [&](Range part) {
                   const auto pointer = reader_.pointed_to_.upper_bound(part.address);
                   return tables.empty() && pointer != reader_.pointed_to_.end() && part.contains(*pointer);
               });
    }

    void collect_data() {
        const bool has_fixed_addresses = object_.file().header().e_type == ET_EXEC;
        for (const Node& node : graph_.nodes) {
            if (node.refers_to != 0) data_.insert(node.refers_to);
            const Effect::Operand& source = node.effect.second;
            if (has_fixed_addresses && node.effect.operation == Effect::move &&
                source.kind == Effect::Operand::constant)
                data_.insert(static_cast<uint64_t>(source.number));
        }
    }

    // Each table opens code that may have more, or may show that a register held something else after all.
    void connect_jump_tables() {
        if (std::ranges::count(graph_.nodes, Flow::indirect_jump, &Node::flow) == 0) return;
        collect_data();
        std::map<NodeId, JumpTable> tables;
        for (bool has_grown = true; std::exchange(has_grown, false);) {
            tables = find_jump_tables(graph_);
            std::erase_if(tables, [&](const auto& entry) { return targets_of(entry.second).empty(); });
            for (const auto& [id, table] : tables) {
                for (const NodeId target : targets_of(table))
                    has_grown |= graph_.connect({id, target, Edge::hidden});
            }
        }
        for (NodeId id = 0; id < graph_.size(); ++id) {
            const Node& node = graph_[id];
            if (node.flow != Flow::indirect_jump || tables.contains(id)) continue;
            // A tail call goes through a pointer of its own, or has no labels to go to.
            const bool reads_one_pointer =
                node.refers_to != 0 && node.effect.first.index == Effect::kNoRegister;
            if (node.out.empty() && has_empty_frame(node.address) &&
                (reads_one_pointer || !has_loose_labels(tables))) {
                has_unknown_jump_ |= !reads_one_pointer;
                continue;
            }
            doubt(fmt::format("its function has a jump table, at {:#x}, that cannot be resolved",
                              node.address));
        }
    }

    // Code that nothing is seen to reach may be reached all the same.
    void settle_unreached_code() {
        NodeSet live(graph_.size());
        const auto add_root = [&](NodeId id) {
            live.add(id);
            live = reached(graph_, std::move(live), Direction::forward, [](const Edge&) { return true; });
        };
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (std::ranges::count(graph_[id].in, kOutside, &Edge::from) != 0) add_root(id);
        }
        for (NodeId id = 0; id < graph_.size(); ++id) {
            const Node& node = graph_[id];
            const bool follows_call = id != 0 && graph_[id - 1].is_call();
            if (live.has(id) || node.effect.may_be_padding()) continue;
            if (has_unknown_jump_ && !follows_call && node.effect.operation != Effect::trap)
                doubt(
                    fmt::format("its function has a jump table that cannot be resolved, with a case at {:#x}",
                                node.address));
            graph_.connect({kOutside, id, Edge::hidden});
            add_root(id);
        }
        for (NodeId id = 0; id < graph_.size(); ++id) {
            Node& node = graph_.nodes[id];
            node.is_padding = !live.has(id);
            std::erase_if(node.in,
                          [&](const Edge& edge) { return edge.from != kOutside && !live.has(edge.from); });
            if (node.is_padding) node.out.clear();
        }
    }

    const GraphReader& reader_;
    const Object& object_;
    FlowGraph graph_;
    std::vector<Range> parts_;
    std::set<uint64_t> data_;  // the addresses that the code refers to
    bool has_unknown_jump_ = false;
};

GraphReader::GraphReader(const Object& object) : object_(object), callees_(object) {
    object.dynamic().for_each_relocation([&](const Elf64_Rela& relocation) {
        if (ELF64_R_TYPE(relocation.r_info) != x86_64::kRelative) return;
        pointers_.emplace(relocation.r_offset, relocation.r_addend);
        pointed_to_.insert(static_cast<uint64_t>(relocation.r_addend));
    });
}

FlowGraph GraphReader::graph_of(const Function& function) const { return Builder(*this, function).finish(); }

}  // namespace perfregion::binary
