// What a user writes to name functions.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfregion::binary {

// NAME, NAME@LIBRARY or LIBRARY:NAME. The name may be an address.
class Pattern {
public:
    explicit Pattern(std::string_view text);

    std::string_view text() const { return text_; }
    std::string_view name() const { return name_; }
    std::string_view library() const { return library_; }  // empty: any
    // If its name is one, as objdump numbers the file: 0x1a40.
    std::optional<uint64_t> address() const;

    // Whether to look in this file at all. Ask before opening it.
    bool admits(std::string_view path) const;

    // Once a function has had this very name, as `operator*` may, the pattern is no glob in later
    // files either. So search the program first.
    bool is_glob() const { return is_glob_; }
    void take_literally() { is_glob_ = false; }

private:
    bool names_file(std::string_view file) const;

    std::string text_;
    std::string name_;
    std::string library_;
    bool is_glob_ = false;
};

}  // namespace perfregion::binary
