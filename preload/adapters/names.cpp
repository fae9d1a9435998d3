#include "preload/adapters/names.hpp"

#include <atomic>

#include "common/base/strings.hpp"
#include "preload/support/lasting.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion {
namespace {

using Parts = std::initializer_list<std::string_view>;

// A node of a trie over the hash, two bits a level. Its text follows, with a NUL.
struct Lasting {
    std::atomic<Lasting*> below[4];
    uint64_t hash;
    size_t size;

    char* text() { return reinterpret_cast<char*>(this + 1); }
};

std::atomic<Lasting*> lasting_root;

Lasting* new_lasting(Parts parts, size_t size, uint64_t hash) {
    const size_t bytes = sizeof(Lasting) + size + 1;
    void* memory = allocate_lasting_at_hand(bytes);
    if (memory == nullptr) run_uncounted([&] { memory = allocate_lasting(bytes); });
    if (memory == nullptr) return nullptr;
    auto* made = static_cast<Lasting*>(memory);
    made->hash = hash;
    made->size = size;
    char* end = made->text();
    for (const std::string_view part : parts) end = std::ranges::copy(part, end).out;
    return made;
}

bool is_joined_from(const char* text, Parts parts) {
    for (const std::string_view part : parts) {
        if (part != std::string_view(text, part.size())) return false;
        text += part.size();
    }
    return true;
}

}  // namespace

const char* lasting_text(Parts parts) {
    uint64_t hash = kHashStart;
    size_t size = 0;
    for (const std::string_view part : parts) hash = hash_text(hash, part), size += part.size();

    Lasting* made = nullptr;
    std::atomic<Lasting*>* link = &lasting_root;
    for (uint64_t path = hash;; path <<= 2) {
        Lasting* node = *link;
        if (node == nullptr) {
            if (made == nullptr) made = new_lasting(parts, size, hash);
            if (made == nullptr) return nullptr;
            if (link->compare_exchange_strong(node, made)) return made->text();
        }
        if (node->hash == hash && node->size == size && is_joined_from(node->text(), parts))
            return node->text();
        link = &node->below[path >> 62];
    }
}

[[gnu::noinline]] const char* copied_name(const char* text, uint64_t length, uint32_t traits) {
    if (text == nullptr) return nullptr;
    std::string_view whole(text, length);
    while ((traits & trait::kPadded) != 0 && whole.ends_with(' ')) whole.remove_suffix(1);
    return lasting_name({first_chars(whole, layout::kMaxNameBytes + 1)}, traits);
}

}  // namespace perfregion
