// A call is a row of LEB128 numbers: how its start and its end order differ from the previous call's, its
// operations, its counted columns, and their values.
#include "cli/recording/call_log.hpp"

#include <algorithm>
#include <bit>

namespace perfregion::recorded {
namespace {

constexpr size_t kBlockBytes = 65536;
constexpr size_t kMostBytesOfACall = size_t{10} * (4 + layout::kMaxColumns);

void put_number(uint8_t*& at, uint64_t number) {
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<uint8_t>(number | 0x80);
    *at++ = static_cast<uint8_t>(number);
}

uint64_t take_number(const uint8_t*& at) {
    uint64_t number = *at++;
    if (number < 0x80) return number;
    number &= 0x7F;
    for (unsigned shift = 7;; shift += 7) {
        const uint64_t byte = *at++;
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
}

// A difference keeps its sign in its lowest bit, so that a small step back is short too.
uint64_t folded(uint64_t difference) { return difference << 1 ^ -(difference >> 63); }
uint64_t unfolded(uint64_t number) { return number >> 1 ^ -(number & 1); }

void take_call(const uint8_t*& at, Call& call) {
    call.start_ticks += unfolded(take_number(at));
    call.end_order += unfolded(take_number(at));
    call.ops = take_number(at);
    call.counted = take_number(at);
    for (uint64_t left = call.counted; left != 0; left &= left - 1)
        call.values[std::countr_zero(left)] = take_number(at);
}

}  // namespace

bool CallLog::Cursor::next(Call& call) {
    if (at_ == end_) {
        if (next_block_ == log_->blocks_.size()) return false;
        if (next_block_ == 0) call.start_ticks = call.end_order = 0;
        const std::vector<uint8_t>& block = log_->blocks_[next_block_++];
        at_ = block.data();
        end_ = at_ + block.size();
    }
    take_call(at_, call);
    return true;
}

void CallLog::append(const Call& call) {
    uint8_t packed[kMostBytesOfACall];
    uint8_t* end = packed;
    put_number(end, folded(call.start_ticks - last_start_));
    put_number(end, folded(call.end_order - last_end_order_));
    put_number(end, call.ops);
    put_number(end, call.counted);
    for (uint64_t left = call.counted; left != 0; left &= left - 1)
        put_number(end, call.values[std::countr_zero(left)]);

    if (blocks_.empty()) blocks_.emplace_back();
    if (blocks_.back().size() + (end - packed) > kBlockBytes) {
        blocks_.back().shrink_to_fit();
        blocks_.emplace_back().reserve(kBlockBytes);
    }
    blocks_.back().insert(blocks_.back().end(), packed, end);
    // A recursive call may share the start of the call around it, which must then come first.
    sorted_ = sorted_ && (size_ == 0 || call.start_ticks > last_start_);
    last_start_ = call.start_ticks;
    last_end_order_ = call.end_order;
    ++size_;
}

void CallLog::sort_by_start() {
    if (sorted_) return;
    struct Place {
        uint64_t start_ticks;
        uint64_t end_order;
        const uint8_t* bytes;
    };
    std::vector<Place> places;
    places.reserve(size_);
    Call call;
    for (const std::vector<uint8_t>& block : blocks_) {
        for (const uint8_t* at = block.data(); at != block.data() + block.size();) {
            const uint8_t* bytes = at;
            take_call(at, call);
            places.push_back({call.start_ticks, call.end_order, bytes});
        }
    }
    std::sort(places.begin(), places.end(), [](const Place& a, const Place& b) {
        return a.start_ticks != b.start_ticks ? a.start_ticks < b.start_ticks : a.end_order > b.end_order;
    });
    CallLog sorted;
    for (Place& place : places) {
        take_call(place.bytes, call);
        call.start_ticks = place.start_ticks;
        call.end_order = place.end_order;
        sorted.append(call);
    }
    *this = std::move(sorted);
    sorted_ = true;
}

}  // namespace perfregion::recorded
