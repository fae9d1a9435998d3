// A regular file in memory, for reading.
#pragma once
#include <filesystem>
#include <string_view>

namespace perfregion {

class MappedFile {
public:
    enum class Access {
        live,      // what a writer on this host changes is seen at once
        finished,  // it has no writer, whatever its lock says
        snapshot,  // a copy, since another host's writes reach a mapping late, and locks not at all
    };

    // Throws std::system_error.
    explicit MappedFile(const std::filesystem::path& path, Access access = Access::live);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }
    // Whether a process held its lock on the file, and so may still change it.
    bool has_writer() const { return has_writer_; }
    // Takes the pages that were read out of our resident memory. They can be read again.
    void release_pages() const;
    // The bytes go on with those of a longer file, at the same offsets. Throws std::system_error.
    void continue_in(const std::filesystem::path& path);

private:
    int map(int descriptor);
    int copy(int descriptor);

    Access access_;
    void* start_ = nullptr;
    size_t size_ = 0;
    bool has_writer_ = false;
};

}  // namespace perfregion
