// Reads the words of a request: see common/plan/request.hpp.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "binary/loops/pattern.hpp"
#include "binary/search/pattern.hpp"
#include "common/recording/layout.hpp"
#include "common/settings/rules.hpp"

namespace perfregion::planner {

struct RequestedFile {
    std::string path;  // opens it
    std::string name;  // what it is known by
};

// A pattern such as a,b, and the items that follow it among the patterns.
struct JoinedPattern {
    size_t index;
    size_t items;
    bool is_whole;  // it has matched as it is, so its items are not used
};

struct RequestedPatterns {
    std::vector<binary::Pattern> patterns;
    std::vector<layout::Origin> origins;  // of each
    std::vector<JoinedPattern> joined;
    std::vector<binary::LoopPattern> loops;
};

// Each method takes the next words, and throws std::invalid_argument if they are not there.
class Request {
public:
    explicit Request(std::string_view words) : rest_(words) {}

    std::string_view word();
    Rules rules();  // they refer to the words
    RequestedPatterns patterns();
    RequestedFile file();
    std::vector<RequestedFile> files();

private:
    std::string_view rest_;
};

}  // namespace perfregion::planner
