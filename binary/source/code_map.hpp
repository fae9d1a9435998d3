// Where in the source each of a function's instructions comes from, through all that was inlined.
#pragma once
#include <map>
#include <span>

#include "binary/files/object.hpp"
#include "binary/source/statements.hpp"

namespace perfregion::binary {

struct SourceFile {
    std::string path;
    // None if it is not at hand, is newer than the object, or is in another language.
    std::optional<Statements> statements;
};

struct Position {
    const SourceFile* file = nullptr;
    uint32_t line = 0;  // 0 if unknown
    uint32_t column = 0;

    auto operator<=>(const Position&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct CodeMap {
    // The function is the first, and each copy of a function that was inlined is one more.
    struct Scope {
        size_t parent = 0;
        Position call;  // in the parent
        std::string function;
    };
    struct Spot {
        size_t scope = 0;
        Position position;
    };
    std::vector<Scope> scopes{1};  // parents first
    std::vector<Spot> spots;       // for each instruction

    size_t common_scope(size_t a, size_t b) const {
        while (a != b) {
            size_t& later = a > b ? a : b;
            later = scopes[later].parent;
        }
        return a;
    }
    // As that scope's source has it: the call, for what was inlined there. None if it lies outside.
    std::optional<Position> position_in(size_t scope, size_t instruction) const {
        Spot spot = spots[instruction];
        while (spot.scope > scope) spot = {scopes[spot.scope].parent, scopes[spot.scope].call};
        return spot.scope == scope ? std::optional(spot.position) : std::nullopt;
    }
};

// Owns the files that its maps point to.
class CodeMapper {
public:
    explicit CodeMapper(const Object& object) : object_(object) {}

    // `addresses` are in order. With no debug information, each line is 0.
    CodeMap map(const Function& function, std::span<const uint64_t> addresses);
    const SourceFile& file_at(const std::string& path);

private:
    Position position_of(Unit& unit, const char* file, uint64_t line, uint64_t column);
    void add_scopes(Unit& unit, Dwarf_Die& parent, size_t scope, std::span<const uint64_t> addresses,
                    CodeMap& map, int depth);

    const Object& object_;
    std::map<std::string, SourceFile> files_;
    std::map<const char*, const SourceFile*> by_name_;  // as libdw keeps them
};

}  // namespace perfregion::binary
