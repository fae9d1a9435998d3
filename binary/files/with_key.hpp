#pragma once
#include <algorithm>
#include <span>
#include <vector>

namespace perfregion::binary {

// The items of a sorted list that have this key. Clang 14 cannot compile libstdc++'s ranges::equal_range.
template <class T, class Key, class KeyOf>
std::span<const T> with_key(const std::vector<T>& list, const Key& key, KeyOf key_of) {
    return {std::ranges::lower_bound(list, key, {}, key_of), std::ranges::upper_bound(list, key, {}, key_of)};
}

}  // namespace perfregion::binary
