#include "planner/places.hpp"

#include <fmt/format.h>

#include <map>

#include "binary/names/demangle.hpp"
#include "binary/names/quoted.hpp"
#include "binary/source/lines.hpp"

namespace perfregion::planner {
namespace {

// As GCC, Clang and flang name them.
bool looks_like_openmp_body(std::string_view symbol) {
    return std::ranges::any_of(std::array{"._omp_fn.", ".omp_outlined", "..omp_par"},
                               [&](const char* mark) { return symbol.find(mark) != std::string_view::npos; });
}

// Such as `solve._omp_fn.0`. Older Clangs name no function in it, and repeat it in every file.
std::string place_by_symbol(const binary::Object& object, uint64_t address) {
    const auto function = object.function_at(address);
    if (!function || function->symbols.empty()) return {};
    const std::string_view symbol = function->symbols[0].name();
    const std::string_view stem = first_chars(symbol, symbol.find('.'));
    if (stem.empty()) return {};
    return binary::Demangled(stem).name.append(after_chars(symbol, stem.size()));
}

std::string place_of(const binary::Object& object, uint64_t address) {
    const auto start = binary::opening_line(object, address);
    return start ? fmt::format("{}:{}", file_name_of(start->file), start->line)
                 : place_by_symbol(object, address);
}

}  // namespace

void plan_places(uint64_t address, const RequestedFile& file, PlanWriter& writer) {
    std::map<uint64_t, std::string> names{{address, ""}};
    try {
        const binary::Object object(file.path, file.name);
        writer.identify(object.file());
        // The bodies cannot be told from other code there, so each would take a request of its own.
        const bool gives_all = object.is_stripped() && object.debug_info().empty();
        writer.head.has_all_places = gives_all ? 1 : 0;
        for (const binary::Symbol& symbol : object.symbols()) {
            if (gives_all || looks_like_openmp_body(symbol.name())) names.try_emplace(symbol.address);
        }
        for (auto& [at, name] : names) name = place_of(object, at);
    } catch (const binary::Unreadable& error) {
        writer.head.has_all_places = 1;
        writer.head.is_final = error.is_lasting ? 1 : 0;
    }
    std::vector<plan::Place> places;
    for (auto& [at, name] : names) {
        if (name.empty()) name = fmt::format("{}+0x{:x}", file_name_of(file.name), at);
        places.push_back({at, writer.add(name)});
    }
    writer.head.places = writer.add(places);
}

}  // namespace perfregion::planner
