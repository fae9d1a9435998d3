// Where a report goes, in pieces of a bounded size.
#pragma once
#include <functional>
#include <string>
#include <string_view>

namespace perfregion {

class Output {
public:
    using Sink = std::function<void(std::string_view)>;
    explicit Output(Sink sink) : sink_(std::move(sink)) {}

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
    std::string buffer_;
};

}  // namespace perfregion
