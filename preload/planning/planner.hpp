// Asking the planner, a program beside the library that does all the reading of files and wording of
// messages. common/plan/request.hpp has the language. Everything here is for muted threads, and takes no
// lock.
#pragma once
#include <cstddef>
#include <span>
#include <string_view>

#include "common/plan/layout.hpp"
#include "preload/objects/loaded.hpp"

namespace perfregion {

// Notes where the planner is and what it needs of the environment, before the program can change either.
void prepare_planner();
bool is_planner_prepared();

// Memory that holds plans, one after the other.
class Plans {
public:
    Plans() = default;
    Plans(const Plans&) = delete;
    Plans& operator=(const Plans&) = delete;
    ~Plans() { release(); }

    // Takes over a mapping of `mapped` bytes, whose first `size` are plans.
    void adopt(void* memory, size_t mapped, size_t size);
    // Each plan in turn, and then null. It is valid for as long as this is.
    const plan::FilePlan* next();

private:
    void release();

    void* memory_ = nullptr;
    size_t mapped_ = 0;
    std::string_view rest_;
};

class Request {
public:
    explicit Request(std::string_view command);
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;
    ~Request();

    // One word, in two parts.
    void add(std::string_view first, std::string_view second = {});
    // False if it must go into another request.
    bool add_file(const LoadedObject& object);

    std::string_view text() const { return {text_, size_}; }

    // Starts the planner and waits for it, while signals reach the program as usual. Returns why there is no
    // answer, as a clause; or null.
    const char* send(Plans& answer) const;

private:
    char* text_ = nullptr;
    size_t size_ = 0;
    size_t capacity_ = 0;
    bool is_cut_short_ = false;
    const char* private_file_ = nullptr;  // one that only this process can open by its name
};

}  // namespace perfregion
