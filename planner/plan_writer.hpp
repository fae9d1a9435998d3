// Builds one plan's block of bytes.
#pragma once
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "common/plan/layout.hpp"

namespace perfregion::binary {
class ElfFile;
}

namespace perfregion::planner {

// As in `writer.head.data = writer.add_bytes(&event, sizeof event)`, and then `writer.finish()`.
class PlanWriter {
public:
    PlanWriter();

    // Copies a vector, a span or a string into the block.
    template <class Items, class Item = std::ranges::range_value_t<Items>>
    plan::List<Item> add(const Items& items) {
        const size_t count = std::size(items);
        return {append(std::data(items), count * sizeof(Item), alignof(Item)), static_cast<uint32_t>(count)};
    }
    // Aligned for any item.
    plan::Bytes add_bytes(const void* bytes, size_t size);

    void warn(std::string_view kind, std::string_view message);
    // Sets `identity`.
    void identify(const binary::ElfFile& file);

    // The block, once and for all. It sets `magic`, `size` and `warnings`.
    std::string finish();

    plan::FilePlan head{};  // `is_final` begins as 1

private:
    uint32_t append(const void* bytes, size_t size, size_t alignment);

    std::string block_;
    std::vector<plan::Warning> warnings_;
};

}  // namespace perfregion::planner
