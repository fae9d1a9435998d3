// A growing array in memory of its own, for code that may not call malloc.
#pragma once
#include <sys/mman.h>
#include <algorithm>

#include <span>
#include <type_traits>

#include "common/base/sys.hpp"

namespace perfregion::symbols {

// Growing may move the items. What there is no memory for is left out, and overflowed() tells.
template <class T>
class List {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    List() = default;
    List(const List&) = delete;
    List& operator=(const List&) = delete;
    ~List() {
        if (items_ != nullptr) sys::call(SYS_munmap, items_, bytes_);
    }

    void add(const T& item) {
        if ((size_ + 1) * sizeof(T) <= bytes_ || grow()) items_[size_++] = item;
    }
    void shrink_to(size_t size) { size_ = size; }

    T* begin() const { return items_; }
    T* end() const { return items_ + size_; }
    T& operator[](size_t index) const { return items_[index]; }
    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    bool overflowed() const { return overflowed_; }

private:
    bool grow() {
        const size_t bytes = bytes_ == 0 ? 65536 : bytes_ * 4;
        const long memory = bytes_ == 0 ? sys::call(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                        : sys::call(SYS_mremap, items_, bytes_, bytes, MREMAP_MAYMOVE);
        if (sys::failed(memory)) {
            overflowed_ = true;
            return false;
        }
        items_ = reinterpret_cast<T*>(memory);
        bytes_ = bytes;
        return true;
    }

    T* items_ = nullptr;
    size_t size_ = 0;
    size_t bytes_ = 0;
    bool overflowed_ = false;
};

// The items of a sorted list that have this key. Clang 14 cannot compile libstdc++'s ranges::equal_range.
template <class T, class Key, class KeyOf>
std::span<const T> with_key(const List<T>& list, const Key& key, KeyOf key_of) {
    return {std::ranges::lower_bound(list, key, {}, key_of), std::ranges::upper_bound(list, key, {}, key_of)};
}

}  // namespace perfregion::symbols
