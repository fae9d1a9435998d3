#include "preload/sampling/own_code.hpp"

#include <atomic>

#include "preload/objects/loaded.hpp"
#include "preload/process/process.hpp"
#include "preload/sampling/launcher_link.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion::sampling {
namespace {

struct OwnCode {
    const OwnCode* earlier;
    uintptr_t start;
    size_t bytes;
};

std::atomic<const OwnCode*> latest_own_code;

}  // namespace

void add_own_code(std::span<const uint8_t> code) {
    if (!setup.sampling) return;
    auto* own = static_cast<OwnCode*>(allocate_lasting(sizeof(OwnCode)));
    if (own == nullptr) return;
    *own = {latest_own_code, reinterpret_cast<uintptr_t>(code.data()), code.size()};
    while (!latest_own_code.compare_exchange_weak(own->earlier, own)) continue;
    Message message{};
    message.kind = Message::Kind::own_code;
    message.start = own->start;
    message.bytes = own->bytes;
    send_to_launcher(message);
}

bool is_own_code(uintptr_t address) {
    if (const LoadedObject* object = object_at(address)) return object == object_at(&latest_own_code);
    for (const OwnCode* own = latest_own_code; own != nullptr; own = own->earlier) {
        if (address - own->start < own->bytes) return true;
    }
    return false;
}

}  // namespace perfregion::sampling
