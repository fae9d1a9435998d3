// A regular file, mapped for reading. What its writer changes is seen at once.
#pragma once
#include <filesystem>
#include <string_view>

namespace perfregion {

class MappedFile {
public:
    // Throws std::system_error.
    explicit MappedFile(const std::filesystem::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }
    // Whether a process held its lock on the file, and so may still change it.
    bool has_writer() const { return has_writer_; }
    // Takes the pages that were read out of our resident memory. They can be read again.
    void release_pages() const;

private:
    int map(int descriptor);

    void* start_ = nullptr;
    size_t size_ = 0;
    bool has_writer_ = false;
};

}  // namespace perfregion
