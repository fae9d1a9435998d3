#include "events/tables/catalog.hpp"

#include "common/base/strings.hpp"
#include "events/tables/encoding.hpp"
#include "events/tables/sources.hpp"
#include "events/tables/table.hpp"

namespace perfregion::tables {
namespace {

Problem why_not_on(std::string_view unit) {
    if (unit.starts_with("cpu_"))
        return Problem("it is an event of ", in_quotes(unit),
                       ", and the kernel describes no such cores here");
    return Problem("it is an event of the uncore unit ", in_quotes(unit),
                   ", which counts for a whole package and cannot count one thread; use perf stat -a");
}

}  // namespace

Catalog::Catalog(const fs::path& named) {
    const std::vector<std::vector<Source>> sources = find_sources(named, cores_);
    std::map<fs::path, std::vector<Entry>> tables;  // a hybrid's cores share theirs
    for (size_t core = 0; core < cores_.size(); ++core) {
        for (const auto& [path, unit] : sources[core]) {
            if (!tables.contains(path)) tables[path] = read_table(path);
            for (Entry entry : tables[path]) {
                if (entry.unit.empty()) entry.unit = unit;
                add(std::move(entry), core);
            }
        }
    }
    if (events_.empty()) {
        throw error_in(tables.begin()->first,
                       "holds no events; name a folder that has a mapfile.csv, or one CPU's JSON files");
    }
}

void Catalog::add(Entry entry, size_t core) {
    Named& named = events_[entry.name];
    if (!cores_[core].has_unit(entry.unit)) {
        named.other_unit = entry.unit;
    } else if (!named.on_cores.contains(core)) {
        named.on_cores[core] = std::move(entry);
    } else if (Entry& first = named.on_cores[core]; first.terms != entry.terms) {
        first.refusal = "the tables give it two different codes";
    }
}

TableEvent Catalog::find(std::string_view name) const {
    const auto found = events_.find(name);
    if (found == events_.end()) return {};
    TableEvent event;
    Problem why_not = why_not_on(found->second.other_unit);
    for (const auto& [index, entry] : found->second.on_cores) {
        CounterSpec counter{};
        why_not = encode(entry, cores_[index], counter);
        if (why_not.empty()) event.codes.add(counter.type, counter);
    }
    if (event.codes.empty()) event.refusal = why_not;
    return event;
}

void Catalog::for_each_name(NameVisitor visit) const {
    for (const auto& [name, named] : events_) {
        if (!named.on_cores.empty()) visit(name, named.on_cores.begin()->second.description);
    }
}

}  // namespace perfregion::tables
