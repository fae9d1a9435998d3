#include "preload/support/environment.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "common/base/strings.hpp"
#include "common/base/sys.hpp"

namespace perfregion {

void put_in_environment(const char* entry) {
    size_t count = 0;
    while (environ != nullptr && environ[count] != nullptr) ++count;
    const std::span<char* const> old(environ, count);
    if (std::ranges::find(old, entry) != old.end()) return;
    // Not map_memory(), since a forked child needs it too.
    const long memory = sys::call(SYS_mmap, nullptr, (count + 2) * sizeof(char*), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sys::failed(memory)) return;
    auto** entries = reinterpret_cast<char**>(memory);
    const std::string_view prefix = first_chars(entry, std::string_view(entry).find('=') + 1);
    const auto has_that_name = [&](std::string_view other) { return other.starts_with(prefix); };
    *std::remove_copy_if(old.begin(), old.end(), entries, has_that_name) = const_cast<char*>(entry);
    environ = entries;
}

}  // namespace perfregion
