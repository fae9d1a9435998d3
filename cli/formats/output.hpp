// Where a report goes, in pieces of a bounded size.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace perfregion {

inline constexpr size_t kNarrowestPage = 40;
inline constexpr size_t kScreenLines = 60;

// What a table may use.
struct Page {
    size_t width = 100;
    bool colour = false;
    std::optional<size_t> height = kScreenLines;  // absent where everything is wanted, however long
};

class Output {
public:
    using Sink = std::function<void(std::string_view)>;
    explicit Output(Sink sink, Page page = {}) : sink_(std::move(sink)), page_(page) {}

    const Page& page() const { return page_; }

    Output& operator<<(std::string_view text) {
        buffer_ += text;
        if (buffer_.size() >= kPieceSize) flush();
        return *this;
    }

    void flush() {
        sink_(buffer_);
        buffer_.clear();
    }

private:
    static constexpr size_t kPieceSize = 65536;
    Sink sink_;
    Page page_;
    std::string buffer_;
};

}  // namespace perfregion
