#include "cli/run/sampling/attribution.hpp"

#include <algorithm>

namespace perfregion::sampling {
namespace {

const std::string& process_file_of(const RingOwnerPointer& ring) {
    static const std::string kNone;
    return ring ? ring->process_file : kNone;
}

}  // namespace

void Attribution::apply(const Record& record) {
    std::visit([&](const auto& what) { handle(record, what); }, record.what);
}

bool Attribution::every_thread_has_a_ring() const {
    const auto has_ring = [](const auto& thread) { return thread.second != nullptr; };
    return has_seen_a_ring_ && std::ranges::all_of(processes_, [&](const auto& process) {
               return std::ranges::all_of(process.second.threads, has_ring);
           });
}

double Attribution::interrupts_for_a_sample() const {
    return 1 + std::min(1.0, static_cast<double>(duplicates_) / static_cast<double>(ring_samples_ + 1));
}

// An address that no record told of may be in a process that is no descendant, or a record was lost.
Code Attribution::find_code(const Record& record, Process& process, uint64_t address) {
    constexpr uint64_t kNanosecondsBetweenLooks = 100'000'000;
    const Code code = process.space.find(address);
    if (code.is_mapped || (process.looked_at && record.time < *process.looked_at + kNanosecondsBetweenLooks))
        return code;
    process.looked_at = record.time;
    process.space.add_present_mappings(record.pid, files_);
    return process.space.find(address);
}

void Attribution::handle(const Record& record, const Sample& sample) {
    // Times may disagree, in a time namespace.
    if (sample.ring) handle(record, RingBegan{sample.ring});
    Process& process = processes_[record.pid];
    if (sample.stack) stacks_.add(find_code(record, process, sample.address), *sample.stack, process.space);
    const auto thread = process.threads.find(record.tid);
    const RingOwner* present = thread != process.threads.end() ? thread->second.get() : nullptr;
    if (sample.ring.get() != present) {
        if (!sample.ring) ++duplicates_;
        return;
    }
    if (sample.ring) ++ring_samples_;
    const std::string& file = process_file_of(sample.ring);
    if (sample.is_in_kernel) return sums_.add(file, {sample.node, Sums::Place::kernel}, 1);
    const Code code = find_code(record, process, sample.address);
    sums_.add(file,
              {sample.node, code.is_ours ? Sums::Place::ours : Sums::Place::program, code.file, code.address},
              1);
}

void Attribution::handle(const Record&, const Lost& lost) {
    const bool were_duplicates = !lost.ring && every_thread_has_a_ring();
    if (!were_duplicates) sums_.add(process_file_of(lost.ring), {lost.node, Sums::Place::lost}, lost.count);
}

void Attribution::handle(const Record& record, const Mapped& mapped) {
    processes_[record.pid].space.add(mapped, files_.find(record.pid, mapped.path));
}

void Attribution::handle(const Record& record, const OwnCode& code) {
    processes_[record.pid].space.add(code);
}

void Attribution::handle(const Record& record, const Started& started) {
    Process& process = processes_[record.pid];
    if (started.parent != record.pid) {
        const auto parent = processes_.find(started.parent);
        process = {parent != processes_.end() ? parent->second.space : AddressSpace(), {}, true, {}};
    }
    process.threads.try_emplace(record.tid);
}

void Attribution::handle(const Record& record, const Executed&) {
    Process& process = processes_[record.pid];
    for (auto& [tid, ring] : process.threads) retire(ring);
    process = {{}, {{record.tid, nullptr}}, true, {}};
}

void Attribution::handle(const Record& record, const Ended&) {
    const auto process = processes_.find(record.pid);
    if (process == processes_.end()) return;
    process->second.threads.erase(record.tid);
    if (process->second.threads.empty()) processes_.erase(process);
}

void Attribution::handle(const Record& record, const RingBegan& began) {
    if (std::exchange(began.ring->has_begun, true)) return;
    has_seen_a_ring_ = true;
    Process& process = processes_[record.pid];
    if (!process.is_descendant) process.space.add_present_mappings(record.pid, files_);
    // A marker in a late destructor gives a thread its state, and a ring, once more.
    retire(std::exchange(process.threads[record.tid], began.ring));
}

void Attribution::handle(const Record& record, const RingEnded& ended) {
    const auto process = processes_.find(record.pid);
    if (process == processes_.end() || process->second.is_descendant) return;
    const auto thread = process->second.threads.find(record.tid);
    if (thread != process->second.threads.end() && thread->second == ended.ring) handle(record, Ended{});
}

void Attribution::retire(RingOwnerPointer ring) {
    if (ring) retired_.push_back(std::move(ring));
}

}  // namespace perfregion::sampling
