// A row for each design of core. tests/e2e/test_vendor_tables.py compares the codes and formulas with the
// vendors' own.
#include "events/designs.hpp"

namespace perfregion {
namespace {

constexpr std::string_view kIntel6 = "GenuineIntel-6";
constexpr std::string_view kArmLtd = "Arm-65";

constexpr Flops kFlopsCounted{"fp-ops"};
constexpr Flops kFlopsOf128BitSve{"fp-fixed-ops + fp-scalable-ops"};
constexpr Flops kFlopsUpTo8{"fp-x1 + 2 * fp-x2 + 4 * fp-x4 + 8 * fp-x8", "2 * fp-x2 + 4 * fp-x4 + 8 * fp-x8"};
constexpr Flops kFlopsUpTo16{"fp-x1 + 2 * fp-x2 + 4 * fp-x4 + 8 * fp-x8 + 16 * fp-x16",
                             "2 * fp-x2 + 4 * fp-x4 + 8 * fp-x8 + 16 * fp-x16"};

constexpr std::string_view kSiblingLooksLikeBackEnd = "the slots that it takes show as back end";
constexpr std::string_view kSiblingHasItsOwnSlots =
    "the slots are divided between the two, and these shares are of this thread's part";
constexpr std::string_view kSiblingTakesTheRest = "the slots that it takes are in none of the four shares";

constexpr TopDown kGoldenCoveTopDown{
    "S=topdown.slots_p=1a4 F=idq_uops_not_delivered.core=19c B=topdown.backend_bound_slots=2a4 "
    "R=uops_retired.slots=2c2 D=int_misc.uop_dropping=10ad",
    "S",
    "R",
    "S - R - (F - D) - B",
    "F - D",
    "B",
    kSiblingHasItsOwnSlots};
constexpr TopDown kLionCoveTopDown{
    "S=topdown.slots_p=1a4 F=idq_bubbles.core=19c B=topdown.backend_bound_slots=2a4 "
    "R=uops_retired.slots=2c2",
    "S",
    "R",
    "S - R - F - B",
    "F",
    "B"};
constexpr TopDown kSkymontTopDown{
    "C=cpu_clk_unhalted.core_p=3c F=topdown_fe_bound.all_p=19c B=topdown_be_bound.all_p=2a4 "
    "R=topdown_retiring.all_p=2c2 W=topdown_bad_speculation.all_p=73",
    "8 * C",
    "R",
    "W",
    "F",
    "B"};
constexpr std::string_view kZenEvents =
    "C=cycles F=de_no_dispatch_per_slot.no_ops_from_frontend=1000001a0 "
    "B=de_no_dispatch_per_slot.backend_stalls=100001ea0 P=de_src_op_disp.all=7aa R=ex_ret_ops=c1";
constexpr std::string_view kNeoverseEvents =
    "C=cycles R=op_retired=3a P=op_spec=3b A=stall_slot=3f F=stall_slot_frontend=3e "
    "B=stall_slot_backend=3d M=br_mis_pred=10";
constexpr std::string_view kNeoverse3Events =
    "C=cycles R=op_retired=3a P=op_spec=3b A=stall_slot=3f F=stall_slot_frontend=3e "
    "B=stall_slot_backend=3d L=stall_frontend_flush=8162";

// The first match counts. Arm's cache and stall events are not here: its kernel lists those that a core has.
constexpr Design kDesigns[] = {
    {"Haswell", kIntel6, "3c 3f 45 46",
     "L2-references=e724 L2-misses=2724 frontend-stalls=400019c memory-stalls=60006a3 "
     "total-stalls=40004a3 resource-stalls=1a2 conditional-branches=1c4"},
    {"Broadwell", kIntel6, "3d 47 4f 56",
     "L2-references=e724 L2-misses=2724 frontend-stalls=400019c memory-stalls=60006a3 "
     "total-stalls=40004a3 resource-stalls=1a2 conditional-branches=1c4 fp-x1=3c7 fp-x2=4c7 "
     "fp-x4=18c7 fp-x8=20c7",
     kFlopsUpTo8},
    {"Skylake",
     kIntel6,
     "4e 55 5e 8e 9e a5 a6",
     "L2-references=e724 L2-misses=2724 frontend-stalls=400019c memory-stalls=140014a3 "
     "total-stalls=40004a3 resource-stalls=1a2 conditional-branches=1c4 fp-x1=3c7 fp-x2=4c7 "
     "fp-x4=18c7 fp-x8=60c7 fp-x16=80c7",
     kFlopsUpTo16,
     {"C=cycles F=idq_uops_not_delivered.core=19c I=uops_issued.any=10e "
      "R=uops_retired.retire_slots=2c2 V=int_misc.recovery_cycles=10d",
      "4 * C", "R", "I - R + 4 * V", "F", "4 * C - F - I - 4 * V", kSiblingLooksLikeBackEnd}},
    {"Ice Lake",
     kIntel6,
     "6a 6c 7d 7e 8c 8d a7",
     "L2-references=e724 L2-misses=2724 frontend-stalls=500019c memory-stalls=140014a3 "
     "total-stalls=40004a3 conditional-branches=11c4 fp-x1=3c7 fp-x2=4c7 fp-x4=18c7 fp-x8=60c7 "
     "fp-x16=80c7",
     kFlopsUpTo16,
     {"S=topdown.slots_p=1a4 F=idq_uops_not_delivered.core=19c B=topdown.backend_bound_slots=2a4 "
      "R=uops_retired.slots=2c2 D=int_misc.uop_dropping=100d K=int_misc.clears_count=104010d",
      "S", "R", "S - R - (F - D) - (B + 5 * K)", "F - D", "B + 5 * K", kSiblingHasItsOwnSlots}},
    // With Raptor Cove.
    {"Golden Cove", kIntel6, "8f 97 9a b7 ba bf cf",
     "L2-references=e724 L2-misses=2724 frontend-stalls=600019c memory-stalls=50021a6 "
     "total-stalls=40004a3 conditional-branches=11c4 fp-x1=3c7 fp-x2=4c7 fp-x4=18c7 fp-x8=60c7 "
     "fp-x16=80c7",
     kFlopsUpTo16, kGoldenCoveTopDown},
    {"Redwood Cove, server", kIntel6, "ad ae",
     "L2-references=e724 L2-misses=2724 frontend-stalls=600019c memory-stalls=50021a6 "
     "total-stalls=40004a3 conditional-branches=11c4 fp-x1=3c7 fp-x2=4c7 fp-x4=18c7 fp-x8=60c7 "
     "fp-x16=80c7",
     kFlopsUpTo16, kGoldenCoveTopDown},
    {"Redwood Cove", kIntel6, "aa ac b5",
     "L2-references=e724 L2-misses=2724 frontend-stalls=600019c memory-stalls=50021a6 "
     "total-stalls=40004a3 conditional-branches=11c4 fp-x1=3c7 fp-x2=4c7 fp-x4=18c7 fp-x8=20c7",
     kFlopsUpTo8, kGoldenCoveTopDown},
    {"Lion Cove", kIntel6, "bd c5 c6",
     "L2-references=ff24 L2-misses=3f24 frontend-stalls=800019c memory-stalls=50021a6 "
     "total-stalls=40004a3 conditional-branches=100000011c4 fp-x1=3c7 fp-x2=4c7 fp-x4=18c7 "
     "fp-x8=20c7",
     kFlopsUpTo8, kLionCoveTopDown},
    {"Cougar Cove", kIntel6, "cc d5",
     "L2-references=ff24 L2-misses=3f24 frontend-stalls=800019c memory-stalls=50021a6 "
     "total-stalls=40004a3 conditional-branches=7c4 fp-x1=3c7 fp-x2=4c7 fp-x4=18c7 fp-x8=20c7",
     kFlopsUpTo8, kLionCoveTopDown},
    // Small cores have cycles of their own, since a hybrid adds up the generic ones of all its core types.
    {"Gracemont",
     kIntel6,
     "be 97@cpu_atom 9a@cpu_atom b7@cpu_atom ba@cpu_atom bf@cpu_atom",
     "conditional-branches=7ec4",
     {},
     {"C=cpu_clk_unhalted.core_p=3c F=topdown_fe_bound.all=71 B=topdown_be_bound.all=74 "
      "R=topdown_retiring.all=c2",
      "5 * C", "R", "5 * C - F - B - R", "F", "B"}},
    {"Crestmont",
     kIntel6,
     "af b6 aa@cpu_atom ac@cpu_atom b5@cpu_atom c5@cpu_lowpower",
     "conditional-branches=7ec4 fp-ops=3c8",
     kFlopsCounted,
     {"C=cpu_clk_unhalted.core_p=3c F=topdown_fe_bound.all_p=71 B=topdown_be_bound.all_p=74 "
      "R=topdown_retiring.all_p=72 W=topdown_bad_speculation.all_p=73",
      "6 * C", "R", "W", "F", "B"}},
    {"Skymont", kIntel6, "bd@cpu_atom c5@cpu_atom c6@cpu_atom", "conditional-branches=7ec4 fp-ops=3c8",
     kFlopsCounted, kSkymontTopDown},
    {"Darkmont", kIntel6, "dd cc@cpu_atom d5@cpu_atom", "conditional-branches=7c4 fp-ops=3c8", kFlopsCounted,
     kSkymontTopDown},
    {"Zen 1", "AuthenticAMD-23", "0-2f 50-5f",
     "L2-references=ff64 L2-misses=964 conditional-branches=d1 fp-ops=ff03", kFlopsCounted},
    {"Zen 2", "AuthenticAMD-23", "30-4f 60-7f 90-af",
     "L2-references=ff64 L2-misses=964 conditional-branches=d1 frontend-stalls=a9 fp-ops=f03", kFlopsCounted},
    {"Zen 3", "AuthenticAMD-25", "0-f 20-5f",
     "L2-references=ff64 L2-misses=964 conditional-branches=d1 frontend-stalls=a9 fp-ops=f03", kFlopsCounted},
    {"Zen 4",
     "AuthenticAMD-25",
     "10-1f 60-af",
     "L2-references=ff64 L2-misses=964 conditional-branches=d1 frontend-stalls=a9 "
     "memory-stalls=a2d6 fp-ops=1f03",
     kFlopsCounted,
     {kZenEvents, "6 * C", "R", "P - R", "F", "B", kSiblingTakesTheRest}},
    {"Zen 5",
     "AuthenticAMD-26",
     "0-2f 40-4f 60-7f",
     "L2-references=ff64 L2-misses=964 conditional-branches=d1 frontend-stalls=a9 "
     "memory-stalls=a2d6 fp-ops=f03",
     kFlopsCounted,
     {kZenEvents, "8 * C", "R", "P - R", "F", "B", kSiblingTakesTheRest}},
    // SVE's operations are counted for each 128 bits, and these vectors have 256.
    {"Neoverse V1",
     kArmLtd,
     "d40",
     "fp-fixed-ops=80c1 fp-scalable-ops=80c0",
     {"fp-fixed-ops + 2 * fp-scalable-ops"},
     {kNeoverseEvents, "8 * C", "(8 * C - A) * R / P", "(8 * C - A) * (1 - R / P) + 8 * 4 * M",
      "F - 8 * 4 * M", "B"}},
    // These count one stalled slot too many in each cycle. The second family is Microsoft's Cobalt.
    {"Neoverse N2, up to r0p2",
     "Arm-65 Arm-109",
     "d49@r0p0 d49@r0p1 d49@r0p2",
     "fp-fixed-ops=80c1 fp-scalable-ops=80c0",
     kFlopsOf128BitSve,
     {kNeoverseEvents, "5 * C", "(5 * C - (A - C)) * R / P", "(5 * C - (A - C)) * (1 - R / P) + 5 * 4 * M",
      "F - C - 5 * M", "B - 5 * 3 * M"}},
    {"Neoverse N2",
     "Arm-65 Arm-109",
     "d49",
     "fp-fixed-ops=80c1 fp-scalable-ops=80c0",
     kFlopsOf128BitSve,
     {kNeoverseEvents, "5 * C", "(5 * C - A) * R / P", "(5 * C - A) * (1 - R / P) + 5 * 4 * M", "F - 5 * M",
      "B - 5 * 3 * M"}},
    {"Neoverse V2",
     kArmLtd,
     "d4f",
     "fp-fixed-ops=80c1 fp-scalable-ops=80c0",
     kFlopsOf128BitSve,
     {kNeoverseEvents, "8 * C", "(8 * C - A) * R / P", "(8 * C - A) * (1 - R / P) + 8 * 4 * M", "F - 8 * M",
      "B - 8 * 3 * M"}},
    {"Neoverse N3",
     kArmLtd,
     "d8e",
     "fp-fixed-ops=80c1 fp-scalable-ops=80c0",
     kFlopsOf128BitSve,
     {kNeoverse3Events, "5 * C", "(5 * C - A) * R / P", "(5 * C - A) * (1 - R / P) + 5 * L", "F - 5 * L",
      "B"}},
    {"Neoverse V3",
     kArmLtd,
     "d84",
     "fp-fixed-ops=80c1 fp-scalable-ops=80c0",
     kFlopsOf128BitSve,
     {kNeoverse3Events, "10 * C", "(10 * C - A) * R / P", "(10 * C - A) * (1 - R / P) + 10 * L", "F - 10 * L",
      "B"}},
};

}  // namespace

std::span<const Design> all_designs() { return kDesigns; }

}  // namespace perfregion
