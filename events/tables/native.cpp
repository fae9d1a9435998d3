// The tables' part of events/native.hpp.
#include "events/native.hpp"

#include <optional>

#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"
#include "events/tables/catalog.hpp"

namespace perfregion {
namespace {

struct LoadedTables {
    std::optional<tables::Catalog> catalog;
    Problem failure;
};

LoadedTables load_tables() try {
    const std::string_view named = environment_value(variable::kEventTables);
    if (named.empty()) return {};
    return {tables::Catalog(named), {}};
} catch (const std::filesystem::filesystem_error& error) {
    return {{},
            Problem(variable::kEventTables, ": ", in_quotes(error.path1().native()),
                    " cannot be read: ", error.code().message())};
} catch (const std::exception& error) {
    return {{}, Problem(variable::kEventTables, ": ", error.what())};
}

// On first use, since few runs name a native event.
const LoadedTables& loaded_tables() {
    static const LoadedTables loaded = load_tables();
    return loaded;
}

}  // namespace

TableEvent find_table_event(std::string_view name) {
    const auto& [catalog, failure] = loaded_tables();
    return catalog ? catalog->find(name) : TableEvent{{}, {}, failure};
}

Problem failure_of_tables() { return loaded_tables().failure; }

void for_each_table_name(NameVisitor visit) {
    if (const auto& catalog = loaded_tables().catalog) catalog->for_each_name(visit);
}

}  // namespace perfregion
