// The ring of a sampled event. Nobody but the kernel can write to the real one, so a memfd stands in for it.
#pragma once
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <string>
#include <utility>

class Ring {
public:
    // `bytes` includes the first page. The real ring stays mapped here, since an event without one polls as
    // hung up.
    Ring(int event, size_t bytes)
        : bytes_(bytes), file_(memfd_create("ring", MFD_CLOEXEC)), real_(map(event)) {
        if (ftruncate(file_, static_cast<off_t>(bytes)) == 0) page_ = map(file_);
    }
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    ~Ring() {
        munmap(real_, bytes_);
        munmap(page_, bytes_);
        close(file_);
    }

    // By which a traced process opens it.
    std::string path() const { return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_); }

    // With PERF_SAMPLE_IP, PERF_SAMPLE_TID and PERF_SAMPLE_TIME.
    void add_sample(uint64_t address, pid_t pid, pid_t tid) {
        constexpr uint64_t kSampleBytes = 32, kLostBytes = 24;
        const uint64_t needed = kSampleBytes + (lost_ != 0 ? kLostBytes : 0);
        if (page_->data_head - page_->data_tail + needed >= bytes_ - kPage) {
            ++lost_;
            return;
        }
        timespec now{};
        clock_gettime(CLOCK_MONOTONIC, &now);
        const uint64_t time = now.tv_sec * 1'000'000'000ULL + now.tv_nsec;
        if (lost_ != 0) put({PERF_RECORD_LOST | kLostBytes << 48, 0, std::exchange(lost_, 0)});
        put({PERF_RECORD_SAMPLE | uint64_t{PERF_RECORD_MISC_USER} << 32 | kSampleBytes << 48, address,
             static_cast<uint64_t>(pid) | static_cast<uint64_t>(tid) << 32, time});
        __atomic_store_n(&page_->data_head, head_, __ATOMIC_RELEASE);
    }

private:
    static constexpr size_t kPage = 4096;

    perf_event_mmap_page* map(int file) const {
        return static_cast<perf_event_mmap_page*>(
            mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    }

    void put(std::initializer_list<uint64_t> words) {
        for (const uint64_t word : words) {
            reinterpret_cast<uint64_t*>(page_)[(kPage + head_ % (bytes_ - kPage)) / sizeof word] = word;
            head_ += sizeof word;
        }
    }

    size_t bytes_;
    int file_;
    perf_event_mmap_page* real_;
    perf_event_mmap_page* page_ = nullptr;
    uint64_t head_ = 0, lost_ = 0;
};
