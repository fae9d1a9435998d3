#include "preload/objects/library_folder.hpp"

#include <fcntl.h>

#include "common/base/strings.hpp"
#include "common/base/sys.hpp"
#include "preload/objects/loaded.hpp"

namespace perfregion {

Path library_folder() {
    const LoadedObject* library = object_at(reinterpret_cast<uintptr_t>(&library_folder));
    Path path;
    if (library != nullptr) library->find_path(path);
    constexpr int kMostLinks = 8;
    for (int links = 0; links < kMostLinks; ++links) {
        char target[4096];
        const long size = sys::call(SYS_readlinkat, AT_FDCWD, path.c_str(), target, sizeof target);
        if (size <= 0) break;
        const size_t kept = target[0] == '/' ? 0 : path.view().rfind('/') + 1;
        path = Path(first_chars(path.view(), kept), std::string_view(target, size));
    }
    return Path(first_chars(path.view(), path.view().rfind('/') + 1));
}

}  // namespace perfregion
