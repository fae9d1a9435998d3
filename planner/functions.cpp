#include "planner/functions.hpp"

#include "binary/code/native.hpp"
#include "planner/loops.hpp"

namespace perfregion::planner {
namespace {

using binary::Object;

void write_code(const Object& object, const binary::ProbeCode& code, plan::Function& function,
                PlanWriter& writer) {
    std::vector<plan::Patch> patches;
    for (const auto& [replaced, patch] : code.patches) {
        const plan::Expected original{replaced.address,
                                      writer.add(object.bytes(replaced.address, replaced.size))};
        patches.push_back({original, writer.add(patch.bytes), writer.add(patch.fixups)});
    }
    function.method = plan::Method::patches;
    function.patches = writer.add(patches);
    function.code = writer.add(code.code.bytes);
    function.fixups = writer.add(code.code.fixups);
    function.stand_ins = writer.add(code.code.stand_ins);
}

void write_loops(const Object& object, const PlannedLoops& planned, plan::Function& function,
                 PlanWriter& writer) {
    std::vector<plan::Hook> loops(planned.regions.size());
    for (size_t i = 0; i < loops.size(); ++i) {
        loops[i].name = writer.add(planned.regions[i]);
        loops[i].origin = layout::Origin::loop;
    }
    function.loops = writer.add(loops);
    function.moves_a_loop = planned.has_copy ? 1 : 0;
    write_code(object, planned.code, function, writer);
}

void write_hooked(const Object& object, const binary::Candidate& verdict, plan::Function& function,
                  PlanWriter& writer) {
    if (verdict.method == binary::Method::got) {
        function.method = verdict.function.is_ifunc ? plan::Method::resolver : plan::Method::symbol;
        return;
    }
    const binary::Range replaced{function.address, verdict.displaced};
    const binary::Code displaced =
        binary::native::displaced_code(object.bytes(replaced.address, replaced.size), replaced.address);
    write_code(object, {displaced, {{replaced, binary::native::entry_patch()}}}, function, writer);
}

}  // namespace

void write_functions(const Object& object, std::span<const HookedFunction> hooked,
                     std::span<const binary::LoopPattern> loops, std::span<plan::Match> outcomes,
                     PlanWriter& writer) {
    std::map<uint64_t, uint8_t> hooked_bytes;
    for (const auto& [verdict, hooks] : hooked) {
        if (verdict.method == binary::Method::entry)
            hooked_bytes.emplace(verdict.function.address, verdict.displaced);
    }
    std::map<uint64_t, PlannedLoops> probed = plan_loops(object, loops, hooked_bytes, outcomes, writer);

    std::vector<plan::Function> functions;
    for (const auto& [verdict, hooks] : hooked) {
        plan::Function& function = functions.emplace_back();
        function.address = verdict.function.address;
        function.hooks = hooks;
        // The probes' code displaces the entry too.
        const auto planned =
            verdict.method == binary::Method::entry ? probed.find(function.address) : probed.end();
        if (planned == probed.end()) {
            write_hooked(object, verdict, function, writer);
        } else {
            write_loops(object, probed.extract(planned).mapped(), function, writer);
        }
    }
    for (const auto& [address, planned] : probed) {
        functions.emplace_back().address = address;
        write_loops(object, planned, functions.back(), writer);
    }
    writer.head.functions = writer.add(functions);
}

}  // namespace perfregion::planner
