// Copies the calls that --series kept out of a process's file, to its nodes.
#pragma once
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/recording/process.hpp"

namespace perfregion {

class SeriesReader {
public:
    // Gives the index of the node whose record is at an offset.
    using NodeFinder = std::function<std::optional<size_t>(uint64_t)>;

    // The process has its nodes, with their totals. No node gets more calls than those hold.
    SeriesReader(recorded::Process& process, NodeFinder find_node);

    // Takes the records in the file's order. False if an entry was left out for naming no node.
    bool add(std::string_view record);
    void finish();

private:
    recorded::Process& process_;
    NodeFinder find_node_;
    std::vector<recorded::CallLog> logs_;
    uint64_t entries_ = 0;
};

}  // namespace perfregion
