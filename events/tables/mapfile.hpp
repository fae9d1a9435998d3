// mapfile.csv, which says what tables each CPU has: perf's, or intel/perfmon's.
#pragma once
#include "events/tables/cores.hpp"
#include "events/tables/files.hpp"

namespace perfregion::tables {

inline constexpr std::string_view kMapfile = "mapfile.csv";

// A folder or a file of events.
struct Source {
    fs::path path;
    std::string unit;  // of those of its events that name none
};

class Mapfile {
public:
    explicit Mapfile(const fs::path& folder);

    const fs::path& path() const { return path_; }
    std::vector<Source> all() const;
    // Empty if it does not know that CPU.
    std::vector<Source> sources_of(const Core& core) const;

private:
    struct Row {
        size_t line;
        std::string pattern;
        Source source;
    };

    bool matches(const Row& row, const Core& core) const;

    fs::path path_;
    std::vector<Row> rows_;
};

}  // namespace perfregion::tables
