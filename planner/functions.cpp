#include "planner/functions.hpp"

#include <array>

#include "binary/code/native.hpp"

namespace perfregion::planner {
namespace {

plan::Function write_function(const binary::Object& object, const HookedFunction& hooked,
                              PlanWriter& writer) {
    const binary::Candidate& verdict = hooked.verdict;
    plan::Function planned{};
    planned.address = verdict.function.address;
    planned.hooks = hooked.hooks;
    if (verdict.method == binary::Method::got) {
        planned.method = verdict.function.is_ifunc ? plan::Method::resolver : plan::Method::symbol;
        return planned;
    }
    const binary::Bytes first_bytes = object.bytes(planned.address, verdict.displaced);
    const binary::Code patch = binary::native::entry_patch();
    const binary::Code displaced = binary::native::displaced_code(first_bytes, planned.address);
    const plan::Expected original{planned.address, writer.add(first_bytes)};
    planned.method = plan::Method::patches;
    planned.patches =
        writer.add(std::array{plan::Patch{original, writer.add(patch.bytes), writer.add(patch.fixups)}});
    planned.code = writer.add(displaced.bytes);
    planned.fixups = writer.add(displaced.fixups);
    planned.stand_ins = writer.add(displaced.stand_ins);
    return planned;
}

}  // namespace

void write_functions(const binary::Object& object, std::span<const HookedFunction> hooked,
                     std::span<const binary::LoopPattern>, std::span<plan::Match>, PlanWriter& writer) {
    std::vector<plan::Function> functions;
    for (const HookedFunction& function : hooked)
        functions.push_back(write_function(object, function, writer));
    writer.head.functions = writer.add(functions);
}

}  // namespace perfregion::planner
