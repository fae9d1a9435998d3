// The ring into which the kernel writes an event's records.
#pragma once
#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>

namespace perfregion::sampling {

// The records of an event that events/sampling.hpp describes.
struct SampleRecord {
    perf_event_header header;
    uint64_t address;
    int32_t pid;
    int32_t tid;
    uint64_t time;

    bool is_in_kernel() const {
        return (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    }
};

struct LostRecord {
    perf_event_header header;
    uint64_t id;
    uint64_t lost;
};

// All zeros is no ring. Whoever maps it unmaps it.
class Ring {
public:
    // `bytes` is a power of two, and whole pages. Returns 0 or an errno.
    int map(int event, size_t bytes);
    void unmap();

    explicit operator bool() const { return page_ != nullptr; }
    size_t bytes() const { return bytes_; }
    const volatile uint64_t* head() const { return reinterpret_cast<uint64_t*>(&page_->data_head); }
    const volatile uint64_t* tail() const { return reinterpret_cast<uint64_t*>(&page_->data_tail); }

    // A ring goes with its last mapping, and the next mapping of its event gets a blank one. This tells them
    // apart, by a word that the kernel does not use for such an event.
    void set_mark() const { page_->aux_tail = 1; }
    bool has_mark() const { return page_->aux_tail != 0; }

    // Calls visit(position, header) for each record that is waiting, and gives their space back.
    template <class Visit>
    void drain(Visit visit) const {
        const uint64_t head = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
        // A program that writes wildly may have hit the tail.
        for (uint64_t position = *tail(); head - position - 1 < bytes_;) {
            const auto header = read<perf_event_header>(position);
            if (header.size < sizeof header) break;
            visit(position, header);
            position += header.size;
        }
        __atomic_store_n(&page_->data_tail, head, __ATOMIC_RELEASE);
    }

    // A record may go on at the ring's start.
    void copy(uint64_t position, void* to, size_t size) const;
    template <class T>
    T read(uint64_t position) const {
        T value;
        copy(position, &value, sizeof value);
        return value;
    }

private:
    perf_event_mmap_page* page_ = nullptr;
    const char* data_ = nullptr;
    size_t bytes_ = 0;
};

size_t smallest_ring_bytes();

// The kernel tells of dropped samples with a record once there is room again, and since Linux 6.0 also when
// it is asked. This counts each once.
class LostSamples {
public:
    // Both return how many are news.
    uint64_t add(const LostRecord& record) { return raise_to(in_records_ += record.lost); }
    uint64_t ask(int event);

private:
    uint64_t raise_to(uint64_t total);

    uint64_t in_records_ = 0;
    uint64_t counted_ = 0;
};

}  // namespace perfregion::sampling
