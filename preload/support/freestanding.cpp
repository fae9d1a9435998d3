// Private copies of the string functions that compilers call. libc's may be interposed, watched by a
// sanitizer or hooked, and they use vector registers.
#include <cstddef>
#include <cstdint>

namespace {
using Word [[gnu::may_alias, gnu::aligned(1)]] = uint64_t;
}

extern "C" {

void* memcpy(void* to, const void* from, size_t size) {
    auto* out = static_cast<unsigned char*>(to);
    const auto* in = static_cast<const unsigned char*>(from);
    for (; size >= sizeof(Word); size -= sizeof(Word)) {
        *reinterpret_cast<Word*>(out) = *reinterpret_cast<const Word*>(in);
        in += sizeof(Word);
        out += sizeof(Word);
    }
    while (size-- != 0) *out++ = *in++;
    return to;
}

void* memmove(void* to, const void* from, size_t size) {
    if (to <= from) return memcpy(to, from, size);
    while (size-- != 0) static_cast<char*>(to)[size] = static_cast<const char*>(from)[size];
    return to;
}

void* memset(void* to, int value, size_t size) {
    auto* out = static_cast<unsigned char*>(to);
    const uint64_t pattern = 0x0101010101010101U * static_cast<unsigned char>(value);
    for (; size >= 8 * sizeof(Word); size -= 8 * sizeof(Word)) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; ++i) reinterpret_cast<Word*>(out)[i] = pattern;
        out += 8 * sizeof(Word);
    }
    for (; size >= sizeof(Word); size -= sizeof(Word)) {
        *reinterpret_cast<Word*>(out) = pattern;
        out += sizeof(Word);
    }
    while (size-- != 0) *out++ = static_cast<unsigned char>(value);
    return to;
}

int memcmp(const void* left, const void* right, size_t size) {
    const auto* a = static_cast<const unsigned char*>(left);
    const auto* b = static_cast<const unsigned char*>(right);
    while (size >= sizeof(Word) && *reinterpret_cast<const Word*>(a) == *reinterpret_cast<const Word*>(b)) {
        size -= sizeof(Word);
        a += sizeof(Word);
        b += sizeof(Word);
    }
    for (size_t i = 0; i < size; ++i) {
        if (a[i] != b[i]) return a[i] - b[i];
    }
    return 0;
}

int bcmp(const void* left, const void* right, size_t size) { return memcmp(left, right, size); }

void* memchr(const void* in, int value, size_t size) {
    const auto* bytes = static_cast<const char*>(in);
    for (size_t i = 0; i < size; ++i) {
        if (bytes[i] == static_cast<char>(value)) return const_cast<char*>(bytes + i);
    }
    return nullptr;
}

size_t strlen(const char* text) {
    size_t length = 0;
    while (text[length] != '\0') ++length;
    return length;
}
}
