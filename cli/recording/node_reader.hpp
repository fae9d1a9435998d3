// Copies the counts of one node, as they stood between two of its calls.
#pragma once
#include <cstddef>

#include "cli/recording/process.hpp"

namespace perfregion {

// The size of a node's record without early values.
size_t least_node_size(const layout::ProcessHeader& header);

// False if the node changed during every attempt: a total may then be ahead of `calls`.
bool read_totals(const layout::NodeRecord& record, const layout::ProcessHeader& header, recorded::Node& node);

// These follow read_totals. `size` is the record's, already checked against the file's.
void read_early_values(const layout::NodeRecord& record, size_t size, recorded::Node& node);
void read_histogram(const layout::HistogramRecord& record, recorded::Node& node);

}  // namespace perfregion
