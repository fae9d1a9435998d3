// A row is packed as its depth, its label, its number of cells, and each cell's text, note and tone.
#include "cli/formats/row_cache.hpp"

#include <cstring>

namespace perfregion {
namespace {

constexpr size_t kMostCachedBytes = size_t{32} << 20;

// Printable text holds no NUL.
void pack_text(std::string& bytes, const std::string& text) { bytes.append(text.c_str(), text.size() + 1); }

void pack_number(std::string& bytes, size_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void unpack_text(const char*& at, std::string& text) {
    text = at;
    at += text.size() + 1;
}

size_t unpack_number(const char*& at) {
    size_t number = 0;
    std::memcpy(&number, at, sizeof number);
    at += sizeof number;
    return number;
}

std::string packed(const GridRow& row) {
    std::string bytes;
    pack_number(bytes, row.depth);
    pack_text(bytes, row.label);
    pack_number(bytes, row.cells.size());
    for (const Cell& cell : row.cells) {
        pack_text(bytes, cell.text);
        pack_text(bytes, cell.note);
        bytes += static_cast<char>(cell.tone);
    }
    bytes.shrink_to_fit();
    return bytes;
}

void unpack(const char* at, GridRow& row) {
    row.depth = unpack_number(at);
    unpack_text(at, row.label);
    row.cells.resize(unpack_number(at));
    for (Cell& cell : row.cells) {
        unpack_text(at, cell.text);
        unpack_text(at, cell.note);
        cell.tone = static_cast<Tone>(*at++);
    }
}

}  // namespace

RowSource cached(const RowSource& rows) {
    return [&rows, kept = std::vector<std::string>(), size = size_t{0}](const auto& emit) mutable {
        if (size > kMostCachedBytes) return rows(emit);
        if (!kept.empty()) {
            GridRow row;
            for (const std::string& bytes : kept) {
                unpack(bytes.c_str(), row);
                emit(row);
            }
            return;
        }
        rows([&](const GridRow& row) {
            emit(row);
            if (size <= kMostCachedBytes) size += kept.emplace_back(packed(row)).size();
        });
        if (size > kMostCachedBytes) kept = std::vector<std::string>();
    };
}

}  // namespace perfregion
