// Names the places that a process recorded, from the files on this machine.
#pragma once
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cli/profile/call_chain.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

namespace binary {
class Object;
}

class Symbolizer {
public:
    // The call that returns to `offset`: at least one frame, innermost first.
    const std::vector<Frame>& frames_at(const recorded::Module& module, uint64_t offset);

    // Null if its file cannot be used.
    const binary::Object* object_of(const recorded::Module& module);
    // Whether it was asked for, and could not be used.
    bool lacks(const recorded::Module& module) const;

    // Why some modules give only offsets, or less than their debug information has.
    const std::set<std::string>& problems() const { return problems_; }

private:
    struct Known {
        std::shared_ptr<binary::Object> object;
        std::map<uint64_t, std::vector<Frame>> frames;
    };
    std::shared_ptr<binary::Object> open(const recorded::Module& module);

    std::map<recorded::Module, Known> modules_;
    std::set<std::string> problems_;
};

// Whether its file is there, with another build id.
bool has_changed(const recorded::Module& module);

}  // namespace perfregion
