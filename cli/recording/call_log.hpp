// The calls that --series kept of one node, packed to a few bytes each so that millions fit in memory.
#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "common/recording/layout.hpp"

namespace perfregion::recorded {

struct Call {
    uint64_t start_ticks = 0;
    uint64_t end_order = 0;  // of two calls on one thread, the one that ended later has the greater
    uint64_t ops = 0;
    uint64_t counted = 0;                                // a bit for each column that has a value
    std::array<uint64_t, layout::kMaxColumns> values{};  // corrected
};

class CallLog {
public:
    class Cursor {
    public:
        explicit Cursor(const CallLog& log) : log_(&log) {}
        // Replaces `call`, which must be the one that the last step gave. False at the end.
        bool next(Call& call);

    private:
        const CallLog* log_;
        size_t next_block_ = 0;
        const uint8_t* at_ = nullptr;
        const uint8_t* end_ = nullptr;
    };

    void append(const Call& call);
    // Calls are appended as they end, which differs from the order of their starts only under recursion.
    void sort_by_start();
    uint64_t size() const { return size_; }

private:
    std::vector<std::vector<uint8_t>> blocks_;  // no call spans two
    uint64_t size_ = 0;
    uint64_t last_start_ = 0;
    uint64_t last_end_order_ = 0;
    bool sorted_ = true;
};

}  // namespace perfregion::recorded
