#include "preload/adapters/places.hpp"

#include <memory>

#include "common/base/strings.hpp"
#include "common/symbols/dies.hpp"
#include "common/symbols/names.hpp"
#include "preload/patching/loaded.hpp"

namespace perfregion {
namespace {

using symbols::libdw;
using symbols::Object;

// Reading a file's symbols takes milliseconds, and it may have thousands of regions.
const Object& object_of(const Loaded& loaded, uint64_t unloads) {
    struct Opened {
        const Elf64_Phdr* segments;
        uint64_t unloads;
        Object* object;
        alignas(Object) char storage[sizeof(Object)];
    };
    static Opened recent[4];
    static size_t openings = 0;
    for (const Opened& opened : recent) {
        if (opened.segments == loaded.segments.data() && opened.unloads == unloads) return *opened.object;
    }
    Opened& oldest = recent[openings++ % std::size(recent)];
    if (oldest.object != nullptr) std::destroy_at(oldest.object);
    oldest.object =
        std::construct_at(reinterpret_cast<Object*>(oldest.storage), loaded.file(), loaded.path().c_str());
    oldest.segments = loaded.segments.data();
    oldest.unloads = unloads;
    return *oldest.object;
}

std::string_view last_part_of(std::string_view path) { return after_chars(path, path.rfind('/') + 1); }

// The first statement at the address. A row before it is left over from the function before, and later ones
// are of the body, or of what is inlined into it.
PlaceName first_line_in(Dwarf_Die& unit, uint64_t address) {
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    if (libdw()->dwarf_getsrclines(&unit, &lines, &count) != 0) return {};
    for (size_t i = 0; i < count; ++i) {
        Dwarf_Line* line = libdw()->dwarf_onesrcline(lines, i);
        Dwarf_Addr at = 0;
        bool is_end = false;
        bool is_statement = false;
        int number = 0;
        if (libdw()->dwarf_lineaddr(line, &at) != 0 || at != address) continue;
        libdw()->dwarf_lineendsequence(line, &is_end);
        libdw()->dwarf_linebeginstatement(line, &is_statement);
        libdw()->dwarf_lineno(line, &number);
        const char* file = libdw()->dwarf_linesrc(line, nullptr, nullptr);
        if (is_statement && !is_end && number != 0 && file != nullptr)
            return PlaceName(last_part_of(file), ':', number);
    }
    return {};
}

PlaceName line_of(const Object& object, uint64_t address) {
    PlaceName place;
    if (object.dwarf() == nullptr) return place;
    symbols::for_each_unit(object.dwarf(), [&](Dwarf_Die& unit) {
        if (libdw()->dwarf_haspc(&unit, address) == 1) place = first_line_in(unit, address);
        return place.empty();
    });
    return place;
}

// Such as `solve._omp_fn.0`. Older Clangs name no function in it, and repeat it in every file.
PlaceName symbol_of(const Object& object, uint64_t address) {
    const auto function = object.function_at(address);
    if (!function || function->symbols.empty()) return {};
    const std::string_view symbol = function->symbols[0].name();
    const std::string_view stem = first_chars(symbol, symbol.find('.'));
    if (stem.empty()) return {};
    return PlaceName(symbols::Demangled(stem).name, after_chars(symbol, stem.size()));
}

}  // namespace

PlaceName place_of(uintptr_t function, uint64_t unloads) {
    const std::optional<Loaded> loaded = loaded_at(function);
    if (!loaded) return {};
    const uint64_t address = function - loaded->bias;
    PlaceName place;
    if (const Object& object = object_of(*loaded, unloads); object && loaded->was_loaded_from(object)) {
        place = line_of(object, address);
        if (place.empty()) place = symbol_of(object, address);
    }
    return place.empty() ? PlaceName(last_part_of(loaded->path().view()), "+0x", Hex{address}) : place;
}

}  // namespace perfregion
