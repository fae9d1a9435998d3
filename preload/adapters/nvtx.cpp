// The handle of a domain is its lasting text, and that of a registered string is the region's name.
#include "preload/adapters/nvtx.hpp"

#include <bit>
#include <cstddef>

#include "preload/adapters/marks.hpp"
#include "preload/adapters/names.hpp"
#include "preload/adapters/ranges.hpp"
#include "preload/process/process.hpp"
#include "preload/process/start.hpp"

namespace perfregion {
namespace nvtx {
namespace {

using Domain = const char*;  // null for the default one
using Callback = void (*)();

struct Callbacks {
    size_t size;
    int (*table_of_module)(int module, Callback*** table, unsigned* size);
};
enum : uint32_t { kCallbacksTable = 1, kCoreModule = 1, kDomainsModule = 5 };

struct Attributes {
    uint16_t version;
    uint16_t size;
    uint8_t others[28];
    enum : int32_t { narrow = 1, wide, registered } message_type;
    const void* message;
};
static_assert(offsetof(Attributes, message) == 40);

Text<1024> as_utf8(const wchar_t* text) {
    Text<1024> bytes;
    for (; text != nullptr && *text != 0 && !bytes.overflowed(); ++text) {
        const auto point = std::bit_cast<uint32_t>(*text);
        int tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        bytes.append(
            static_cast<char>(tail == 0 ? point : 0xff80 >> tail | (point >> 6 * tail & 0x3f >> tail)));
        while (tail-- != 0) bytes.append(static_cast<char>(0x80 | (point >> 6 * tail & 0x3f)));
    }
    return bytes;
}

Domain create(const char* name) {
    return name != nullptr ? lasting_text({Spelling(name).text(), ":"}) : nullptr;
}
Domain create_wide(const wchar_t* name) { return create(as_utf8(name).c_str()); }

const char* name_in(Domain domain, const char* message) {
    if (message == nullptr || *message == '\0') message = "(unnamed)";
    return lasting_name({domain != nullptr ? domain : "", Spelling(message).text()},
                        trait::kScoped | trait::kMayOverlap);
}
[[gnu::noinline]] const char* wide_name_in(Domain domain, const wchar_t* message) {
    return name_in(domain, as_utf8(message).c_str());
}

const char* name_of(Domain domain, const Attributes* attributes) {
    if (attributes == nullptr || attributes->size < sizeof *attributes || attributes->message == nullptr)
        return name_in(domain, nullptr);
    const auto* text = static_cast<const char*>(attributes->message);
    switch (attributes->message_type) {
    case Attributes::registered: return text;
    case Attributes::narrow: return name_in(domain, text);
    case Attributes::wide: return wide_name_in(domain, static_cast<const wchar_t*>(attributes->message));
    }
    return name_in(domain, nullptr);
}

[[gnu::always_inline]] inline int push(Domain domain, const char* name) {
    const int depth = push_range(domain, name);
    if (depth >= 0) mark_begin(name);
    return depth;
}

[[gnu::always_inline]] inline int pop_in(Domain domain) {
    const Range* range = pop_range(domain);
    if (range == nullptr) return -1;
    perfregion_own_abi.end(range->name, 1);
    return range->depth;
}

int push_in(Domain domain, const Attributes* attributes) { return push(domain, name_of(domain, attributes)); }
int push_attributes(const Attributes* attributes) { return push(nullptr, name_of(nullptr, attributes)); }
int push_narrow(const char* message) { return push(nullptr, name_in(nullptr, message)); }
int push_wide(const wchar_t* message) { return push(nullptr, wide_name_in(nullptr, message)); }
int pop() { return pop_in(nullptr); }

class Module {
public:
    Module(const Callbacks& callbacks, int number) {
        if (callbacks.table_of_module(number, &table_, &size_) == 0) size_ = 0;
    }
    template <class Function>
    void serve(unsigned id, Function* function) const {
        if (id < size_ && table_[id] != nullptr) *table_[id] = reinterpret_cast<Callback>(function);
    }

private:
    Callback** table_ = nullptr;
    unsigned size_ = 0;
};

}  // namespace
}  // namespace nvtx

bool serve_nvtx(NvtxTables tables) {
    using namespace nvtx;
    if (tables == nullptr || !start_library() || !setup.settings.adapters.nvtx) return false;
    const auto* callbacks = static_cast<const Callbacks*>(tables(kCallbacksTable));
    if (callbacks == nullptr || callbacks->size < sizeof *callbacks) return false;

    const Module core(*callbacks, kCoreModule);
    core.serve(8, push_attributes);
    core.serve(9, push_narrow);
    core.serve(10, push_wide);
    core.serve(11, pop);
    const Module domains(*callbacks, kDomainsModule);
    domains.serve(4, push_in);
    domains.serve(5, pop_in);
    domains.serve(10, name_in);
    domains.serve(11, wide_name_in);
    domains.serve(12, create);
    domains.serve(13, create_wide);
    return true;
}

}  // namespace perfregion
