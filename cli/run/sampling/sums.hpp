// The samples by process, region and instruction, and their text in a hot file.
#pragma once
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "cli/run/sampling/address_space.hpp"
#include "common/base/hash.hpp"

namespace perfregion::sampling {

class Sums {
public:
    enum class Place : uint8_t { program, ours, kernel, lost };

    struct Key {
        uint64_t node;
        Place place;
        const CodeFile* file = nullptr;
        uint64_t address = 0;

        bool operator==(const Key&) const = default;
    };

    // `process_file` is empty for a thread that has no regions.
    void add(const std::string& process_file, const Key& key, uint64_t count) {
        by_process_[process_file][key] += count;
        ++version_;
    }
    uint64_t version() const { return version_; }

    // See common/recording/hot_file.hpp. A cost of 0 is not known.
    std::string text(std::string_view event, uint64_t period, uint64_t cost) const;

private:
    struct Hash {
        size_t operator()(const Key& key) const {
            return hash_step(hash_step(key.node, reinterpret_cast<uintptr_t>(key.file)), key.address);
        }
    };

    std::map<std::string, std::unordered_map<Key, uint64_t, Hash>> by_process_;
    uint64_t version_ = 0;
};

}  // namespace perfregion::sampling
