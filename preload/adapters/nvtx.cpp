// The handle of a domain is its lasting text, and that of a registered string is the region's name.
#include "preload/adapters/nvtx.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "preload/adapters/marks.hpp"
#include "preload/adapters/names.hpp"
#include "preload/adapters/nvtx_payloads.hpp"
#include "preload/adapters/ranges.hpp"
#include "preload/process/process.hpp"
#include "preload/process/start.hpp"

namespace perfregion {
namespace nvtx {
namespace {

using Callback = void (*)();

struct Callbacks {
    size_t size;
    int (*table_of_module)(int module, Callback*** table, unsigned* size);
};
enum : uint32_t { kCallbacksTable = 1, kCoreModule = 1, kDomainsModule = 5 };

struct Attributes {
    uint16_t version;
    uint16_t size;
    uint32_t others[3];
    enum : uint32_t { extended = 0xdfbd0009 } payload_type;
    uint32_t payload_count;
    const Payload* payloads;
    enum : int32_t { narrow = 1, wide, registered } message_type;
    const void* message;
};
static_assert(offsetof(Attributes, message) == 40);

uint32_t unit_of(const Message& text, size_t index) {
    uint32_t unit = 0;
    if (text.start != nullptr && index < text.most_units)
        __builtin_memcpy(&unit, static_cast<const char*>(text.start) + index * text.unit, text.unit);
    return unit;
}

// From UTF-16 or UTF-32.
Text<1024> as_utf8(const Message& text) {
    Text<1024> bytes;
    for (size_t i = 0; unit_of(text, i) != 0 && !bytes.overflowed(); ++i) {
        uint32_t point = unit_of(text, i);
        const bool is_pair = point >> 10 == 0xd800 >> 10 && unit_of(text, i + 1) >> 10 == 0xdc00 >> 10;
        if (is_pair) point = 0x10000 + ((point & 0x3ff) << 10 | (unit_of(text, ++i) & 0x3ff));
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
Domain create_wide(const wchar_t* name) { return create(as_utf8({name, sizeof *name}).c_str()); }

[[gnu::always_inline]] inline const char* name_for(Domain domain, std::string_view message) {
    return lasting_name(
        {domain != nullptr ? domain : "", message.empty() ? std::string_view("(unnamed)") : message},
        trait::kScoped | trait::kMayOverlap);
}

const char* name_in(Domain domain, const char* message) {
    return name_for(domain, message != nullptr ? Spelling(message).text() : std::string_view());
}
[[gnu::noinline]] const char* converted_name_in(Domain domain, const Message& message) {
    return name_in(domain, as_utf8(message).c_str());
}
const char* wide_name_in(Domain domain, const wchar_t* message) {
    return converted_name_in(domain, {message, sizeof *message});
}

// Null if they have no message.
[[gnu::noinline]] const char* name_in_payloads(Domain domain, std::span<const Payload> payloads) {
    const std::optional<Message> message = message_in(domain, payloads);
    if (!message) return nullptr;
    const auto* text = static_cast<const char*>(message->start);
    if (message->unit == Message::kRegistered) return text;
    if (message->unit != 1) return converted_name_in(domain, *message);
    const size_t most = std::min<size_t>(message->most_units, layout::kMaxNameBytes + 1);
    size_t length = 0;
    while (length < most && text[length] != '\0') ++length;
    return name_for(domain, {text, length});
}

const char* name_of(Domain domain, const Attributes* attributes) {
    if (attributes == nullptr || attributes->size < sizeof *attributes) return name_in(domain, nullptr);
    if (attributes->payload_type == Attributes::extended) [[unlikely]] {
        if (const char* name = name_in_payloads(domain, {attributes->payloads, attributes->payload_count}))
            return name;
    }
    if (attributes->message == nullptr) return name_in(domain, nullptr);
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

int push_payloads(Domain domain, const Payload* payloads, size_t count) {
    const char* name = name_in_payloads(domain, {payloads, count});
    return push(domain, name != nullptr ? name : name_in(domain, nullptr));
}
// The region has its name already.
int pop_payloads(Domain domain, const Payload*, size_t) { return pop_in(domain); }

bool is_wanted() { return start_library() && setup.settings.adapters.nvtx; }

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

struct NvtxExtension {
    struct Segment {
        size_t id;
        size_t slot_count;
        nvtx::Callback* slots;
    };
    uint16_t nvtx_version;
    uint16_t size;
    uint16_t module;
    uint16_t version;
    size_t segment_count;
    const Segment* segments;
};

bool serve_nvtx(NvtxTables tables) {
    using namespace nvtx;
    if (tables == nullptr || !is_wanted()) return false;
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

bool serve_nvtx_extension(const NvtxExtension* extension) {
    using namespace nvtx;
    constexpr uint16_t kPayloadsModule = 2;
    constexpr uint16_t kFirstWithRanges = 0x0103;
    constexpr uint16_t kNextMajorVersion = 0x0200;
    if (extension == nullptr || !is_wanted()) return false;
    // To decline would also tell the program that its domains are off.
    if (extension->size < sizeof *extension || extension->module != kPayloadsModule ||
        extension->segment_count == 0)
        return true;
    if (extension->version < kFirstWithRanges || extension->version >= kNextMajorVersion) return true;

    const auto serve = [&segment = *extension->segments](size_t slot, auto* function) {
        if (slot < segment.slot_count) segment.slots[slot] = reinterpret_cast<Callback>(function);
    };
    serve(0, register_schema);
    serve(1, register_enum);
    serve(3, push_payloads);
    serve(4, pop_payloads);
    return true;
}

}  // namespace perfregion
