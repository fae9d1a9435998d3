// What the calling thread knows of a marked region, over all its paths.
#pragma once
#include <cstdint>
#include <optional>

#include "preload/bracket/thread.hpp"

namespace perfregion {

// Holds the thread's gate while it lives.
class Inquiry {
public:
    explicit Inquiry(const char* name);
    Inquiry(const Inquiry&) = delete;
    Inquiry& operator=(const Inquiry&) = delete;
    ~Inquiry();

    bool is_open() const;
    uint64_t calls() const;
    // Corrected. Nothing unless every call was counted throughout.
    std::optional<uint64_t> total(uint32_t column) const;
    // Drops the calls so far. The region is not open.
    void reset();

private:
    template <class Visit>
    void for_each_slot(Visit visit) const;

    Thread* thread_;
    Name* name_ = nullptr;
};

}  // namespace perfregion
