#include "cli/run/sampling/inherited.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include <cstring>

#include "cli/run/launch.hpp"
#include "common/base/system_names.hpp"

namespace perfregion::sampling {
namespace {

constexpr size_t kSampleRingBytes = 128 << 10;
constexpr size_t kBurstRingBytes = 512 << 10;
constexpr size_t kStackRingBytes = 2 << 20;
constexpr uint32_t kCopiedStackBytes = 8 << 10;
constexpr size_t kChangeRingBytes = 64 << 10;

struct TaskRecord {
    perf_event_header header;
    pid_t pid;
    pid_t parent_pid;
    pid_t tid;
};

struct CommRecord {
    perf_event_header header;
    pid_t pid;
    pid_t tid;
};

// Followed by the path.
struct MmapRecord {
    perf_event_header header;
    pid_t pid;
    pid_t tid;
    uint64_t start;
    uint64_t bytes;
    uint64_t file_offset;
};

perf_event_attr inherited(perf_event_attr attr, size_t wakeup_bytes) {
    attr.inherit = 1;
    attr.disabled = 1;
    attr.enable_on_exec = 1;
    attr.watermark = 1;
    attr.wakeup_watermark = static_cast<uint32_t>(wakeup_bytes);
    return attr;
}

perf_event_attr with_stack_copies(perf_event_attr attr) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = arch::kSampledRegisterMask;
    attr.sample_stack_user = kCopiedStackBytes;
    return attr;
}

// Null for a thread that has no 64-bit stack.
std::unique_ptr<StackCopy> read_stack_copy(const Ring& ring, uint64_t sample_position) {
    struct Head {
        SampleRecord sample;
        uint64_t abi;
        arch::SampledRegisters registers;
        uint64_t room;  // then that many bytes, and how many of them are filled
    };
    const auto head = ring.read<Head>(sample_position);
    if (head.abi != PERF_SAMPLE_REGS_ABI_64 || head.room == 0) return nullptr;
    const uint64_t bytes_at = sample_position + sizeof head;
    auto copy = std::make_unique<StackCopy>();
    copy->registers = arch::in_dwarf_order(head.registers);
    copy->bytes.resize(std::min(ring.read<uint64_t>(bytes_at + head.room), head.room));
    if (!copy->bytes.empty()) ring.copy(bytes_at, copy->bytes.data(), copy->bytes.size());
    return copy;
}

// Every record ends in its time.
perf_event_attr attributes_of_changes() {
    perf_event_attr attr = attributes_of(kDummyCounter);
    attr.mmap = 1;
    attr.comm = 1;
    attr.comm_exec = 1;
    attr.task = 1;
    attr.sample_id_all = 1;
    attr.sample_type = PERF_SAMPLE_TIME;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

void read_change(const Ring& ring, uint64_t position, const perf_event_header& header, Records& records) {
    const auto time = ring.read<uint64_t>(position + header.size - sizeof(uint64_t));
    if (header.type == PERF_RECORD_FORK) {
        const auto task = ring.read<TaskRecord>(position);
        records.push_back({time, task.pid, task.tid, Started{task.parent_pid}});
    } else if (header.type == PERF_RECORD_EXIT) {
        const auto task = ring.read<TaskRecord>(position);
        records.push_back({time, task.pid, task.tid, Ended{}});
    } else if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
        const auto comm = ring.read<CommRecord>(position);
        records.push_back({time, comm.pid, comm.tid, Executed{}});
    } else if (header.type == PERF_RECORD_MMAP && header.size > sizeof(MmapRecord)) {
        const auto mmap = ring.read<MmapRecord>(position);
        std::string path(header.size - sizeof mmap, '\0');
        ring.copy(position + sizeof mmap, path.data(), path.size());
        path.resize(std::strlen(path.c_str()));
        records.push_back({time, mmap.pid, mmap.tid, Mapped{mmap.start, mmap.bytes, mmap.file_offset, path}});
    }
}

}  // namespace

InheritedEvents::InheritedEvents(const SamplingPlan& plan, bool copies_stacks, pid_t process,
                                 const Poller& poller)
    : copies_stacks_(copies_stacks) {
    size_t bytes = copies_stacks            ? kStackRingBytes
                   : plan.comes_in_bursts() ? kBurstRingBytes
                                            : kSampleRingBytes;
    int error = open_all(plan, process, bytes);
    const auto lacks_memory = [&] { return error == EPERM || error == ENOMEM; };
    while (lacks_memory() && bytes > smallest_ring_bytes()) {
        bytes /= 2;
        error = open_all(plan, process, bytes);
    }
    if (error != 0) {
        throw LaunchError(kLauncherFailed,
                          fmt::format("--hot cannot sample the program: {}; {}", error_text(error),
                                      lacks_memory() ? "its rings need locked memory, so raise ulimit -l or "
                                                       "kernel.perf_event_mlock_kb"
                                                     : "check ulimit -n and kernel.perf_event_paranoid"));
    }
    for (const Source& source : samples_) poller.watch(source.file.fd());
    for (const Source& source : changes_) poller.watch(source.file.fd());
}

int InheritedEvents::open_all(const SamplingPlan& plan, pid_t process, size_t ring_bytes) {
    samples_.clear();
    changes_.clear();
    for (perf_event_attr attr : plan.attributes()) {
        if (copies_stacks_) attr = with_stack_copies(attr);
        const int error = open_on_each_cpu(inherited(attr, ring_bytes / 4), process, ring_bytes, samples_);
        if (error != 0) return error;
    }
    // Each one wakes us: a new thread needs sampling on, and a mapped file may soon be gone.
    const size_t change_bytes = std::max(std::min(ring_bytes, kChangeRingBytes), smallest_ring_bytes());
    return open_on_each_cpu(inherited(attributes_of_changes(), 1), process, change_bytes, changes_);
}

int InheritedEvents::open_on_each_cpu(const perf_event_attr& attr, pid_t process, size_t ring_bytes,
                                      std::list<Source>& sources) {
    const size_t before = sources.size();
    int error = ENODEV;
    for (int cpu = 0, cpus = get_nprocs_conf(); cpu < cpus; ++cpu) {
        const long descriptor = sys::call(SYS_perf_event_open, &attr, process, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (descriptor < 0) {
            error = static_cast<int>(-descriptor);
            const bool is_offline_or_other_type = error == ENODEV || error == ENOENT || error == EINVAL;
            if (is_offline_or_other_type) continue;
            return error;
        }
        Source& source = sources.emplace_back(descriptor);
        if (const int refusal = source.ring.map(source.file.fd(), ring_bytes); refusal != 0) return refusal;
    }
    return sources.size() != before ? 0 : error;
}

void InheritedEvents::read(Records& records, Troubles& troubles) {
    for (Source& source : samples_) {
        const Ring& ring = source.ring;
        const bool may_have_dropped = *ring.head() - *ring.tail() > ring.bytes() / 2;
        uint64_t time = 0;
        const auto add_lost = [&](uint64_t count) {
            if (count != 0) records.push_back({time, 0, 0, Lost{count, nullptr, 0}});
        };
        ring.drain([&](uint64_t position, const perf_event_header& header) {
            if (header.type == PERF_RECORD_THROTTLE) troubles.was_throttled = true;
            if (header.type == PERF_RECORD_LOST) add_lost(source.lost.add(ring.read<LostRecord>(position)));
            if (header.type != PERF_RECORD_SAMPLE) return;
            const auto sample = ring.read<SampleRecord>(position);
            time = sample.time;
            Sample taken{sample.address, sample.is_in_kernel(), nullptr, 0};
            if (copies_stacks_) taken.stack = read_stack_copy(ring, position);
            records.push_back({time, sample.pid, sample.tid, std::move(taken)});
        });
        if (may_have_dropped) add_lost(source.lost.ask(source.file.fd()));
    }
    for (const Source& source : changes_) {
        source.ring.drain([&](uint64_t position, const perf_event_header& header) {
            if (header.type == PERF_RECORD_LOST) troubles.missed_changes = true;
            read_change(source.ring, position, header, records);
        });
    }
}

void InheritedEvents::switch_sampling(bool on) {
    if (on == is_sampling_) return;
    is_sampling_ = on;
    for (const Source& source : samples_)
        ioctl(source.file.fd(), on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

}  // namespace perfregion::sampling
