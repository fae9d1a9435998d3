#include "cli/recording/series_reader.hpp"

#include <algorithm>

#include "cli/recording/live_memory.hpp"

namespace perfregion {

SeriesReader::SeriesReader(recorded::Process& process, NodeFinder find_node)
    : process_(process), find_node_(std::move(find_node)), logs_(process.nodes.size()) {}

bool SeriesReader::add(std::string_view record) {
    const uint32_t columns = process_.header.columns;
    const size_t stride = sizeof(layout::SeriesEntry) + columns * sizeof(int64_t);
    bool sound = true;
    uint64_t node_offset = 0;
    std::optional<size_t> node;
    recorded::Call call;
    for (size_t at = sizeof(layout::SeriesRecord); at + stride <= record.size(); at += stride) {
        const auto& entry = *reinterpret_cast<const layout::SeriesEntry*>(record.data() + at);
        const uint64_t node_and_counted = load(entry.node_and_counted);
        if (node_and_counted == 0) break;
        const uint64_t offset = (node_and_counted >> layout::kMaxColumns) * layout::kAlignment;
        if (offset != node_offset) node = find_node_(offset);
        node_offset = offset;
        sound = sound && node;
        // A running process goes on past the totals that were copied.
        if (!node || logs_[*node].size() >= process_.nodes[*node].calls) continue;

        call.start_ticks = entry.start_ticks;
        call.end_order = ++entries_;
        call.ops = entry.ops;
        call.counted = node_and_counted & ((uint64_t{1} << columns) - 1);
        const auto* values = layout::tail_of<const int64_t>(&entry);
        for (uint32_t column = 0; column < columns; ++column)
            call.values[column] = static_cast<uint64_t>(std::max<int64_t>(values[column], 0));
        logs_[*node].append(call);
    }
    return sound;
}

void SeriesReader::finish() {
    for (size_t node = 0; node < logs_.size(); ++node) {
        if (logs_[node].size() == 0) continue;
        logs_[node].sort_by_start();
        process_.nodes[node].series = std::make_shared<const recorded::CallLog>(std::move(logs_[node]));
    }
}

}  // namespace perfregion
