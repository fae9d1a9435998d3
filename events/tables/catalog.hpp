// All events that the tables give this machine, by name.
#pragma once
#include <map>

#include "events/native.hpp"
#include "events/tables/cores.hpp"
#include "events/tables/entry.hpp"
#include "events/tables/mapfile.hpp"

namespace perfregion::tables {

class Catalog {
public:
    // Throws if the tables cannot be read, or have no events.
    explicit Catalog(const fs::path& named);

    TableEvent find(std::string_view name) const;
    void for_each_name(NameVisitor visit) const;

private:
    struct Named {
        std::map<size_t, Entry> on_cores;  // by the core's index
        std::string other_unit;            // a PMU that has it, and is none of this machine's cores
    };

    void add(Entry entry, size_t core);

    std::vector<Core> cores_ = cores_here();
    std::map<std::string, Named, std::less<>> events_;
};

}  // namespace perfregion::tables
