#include "common/sampling/messages.hpp"

#include <algorithm>

#include "common/base/files.hpp"
#include "common/base/hash.hpp"
#include "common/base/strings.hpp"

namespace perfregion::sampling {

Text<64> text_of(const LauncherAddress& address) {
    return Text<64>(Hex{address.socket}, ':', Hex{address.secret}, ':', Hex{address.kernel});
}

std::optional<LauncherAddress> parse_launcher_address(std::string_view text) {
    const auto socket = parse_unsigned(take_field(text, ':'), 16);
    const auto secret = parse_unsigned(take_field(text, ':'), 16);
    const auto kernel = parse_unsigned(text, 16);
    if (!socket || !secret || !kernel) return std::nullopt;
    return LauncherAddress{*socket, *secret, *kernel};
}

uint64_t kernel_identity() {
    char buffer[40];
    const std::string_view boot = read_small_file("/proc/sys/kernel/random/boot_id", buffer);
    return boot.empty() ? 0 : hash_text(kHashStart, boot);
}

SocketAddress::SocketAddress(uint64_t socket) {
    const Text<48> name("perfregion-sampler-", Hex{socket});
    std::ranges::copy(name.view(), address.sun_path + 1);
    size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name.view().size());
}

}  // namespace perfregion::sampling
