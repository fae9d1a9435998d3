// Describes the functions and loops of one file: what names them, whether they can be measured, and how
// often they ran.
#pragma once
#include "binary/loops/object_loops.hpp"
#include "binary/patching/nameless.hpp"
#include "binary/probes/probeable.hpp"
#include "cli/run/auto/choice.hpp"
#include "cli/run/auto/rounds.hpp"

namespace perfregion::automatic {

struct Described {
    Scope scope;  // its calls are by what its own code shows
    Rounds rounds;
};

class ScopeReader {
public:
    // Throws binary::Unreadable.
    ScopeReader(const std::string& path, FileSamples samples);

    const binary::Object& object() const { return object_; }

    // One for each. Give them all at once, since judging them takes a pass over the file.
    std::vector<Described> describe(std::span<const binary::Function> functions);
    Described describe(const binary::LoopCopy& copy);

    // The innermost first.
    std::vector<binary::LoopCopy> loops_around(const binary::Function& function, uint64_t address);

private:
    const binary::FunctionLoops& loops_of(const binary::Function& function);
    Scope named(const binary::Function& function) const;
    // FILE:LINE with as little of the path as tells the file from others. Nothing if that misses the copy.
    std::optional<std::pair<std::string, binary::LoopMatch>> line_of(const binary::LoopCopy& copy);
    std::string refusal_of(const binary::LoopCopy& copy) const;
    double runs_of(const binary::LoopCopy& copy) const;
    double passes(const Witnesses& witnesses) const;

    binary::Object object_;
    binary::ObjectLoops loops_;
    std::optional<binary::GraphReader> graphs_;
    // By address: what stands for a function whose loops are not wanted, or else none.
    std::map<uint64_t, std::optional<binary::FunctionLoops>> without_loops_;
    binary::NamelessCheck nameless_;
    binary::LoopJudge loop_judge_;
    bool has_loops_;
    std::string obstacle_;  // to all of the file
    FileSamples samples_;
};

}  // namespace perfregion::automatic
