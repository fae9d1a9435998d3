#include "events/presets.hpp"

#include "common/base/strings.hpp"
#include "common/values/words.hpp"
#include "events/cpu_model.hpp"

namespace perfregion {
namespace {

struct Preset {
    std::string_view name;
    std::string_view event;
    std::string_view on_intel = {};
};

// No two have one event, since the second would be dropped as a repeat.
constexpr Preset kPresets[] = {
    {"PAPI_TOT_INS", "instructions"},
    {"PAPI_TOT_CYC", "cycles"},
    {"PAPI_REF_CYC", "ref-cycles"},
    {"PAPI_BR_INS", "branches"},
    {"PAPI_BR_CN", "conditional-branches"},
    {"PAPI_BR_MSP", "branch-misses"},
    {"PAPI_LD_INS", "L1-dcache-loads"},
    {"PAPI_SR_INS", "L1-dcache-stores"},
    {"PAPI_L1_DCM", "L1-dcache-load-misses"},
    {"PAPI_L1_ICM", "L1-icache-load-misses"},
    {"PAPI_L2_TCA", "L2-references"},
    {"PAPI_L2_TCM", "L2-misses"},
    // On other CPUs, perf's cache-references and cache-misses are of a nearer cache.
    {"PAPI_L3_TCA", "LLC-loads", "cache-references"},
    {"PAPI_L3_TCM", "LLC-load-misses", "cache-misses"},
    {"PAPI_TLB_DM", "dTLB-load-misses"},
    {"PAPI_TLB_IM", "iTLB-load-misses"},
    {"PAPI_RES_STL", "resource-stalls"},
    {"PAPI_FP_OPS", "fp-ops"},
};

constexpr std::string_view kPresetPrefix = "PAPI_";
constexpr std::string_view kFloatingPresets =
    "SP_OPS DP_OPS FP_INS VEC_SP VEC_DP VEC_INS FMA_INS FML_INS FAD_INS FDV_INS FSQ_INS FNV_INS";
constexpr std::string_view kOtherPresets =
    "BR_NTK BR_PRC BR_TKN BR_UCN BTAC_M BRU_IDL FPU_IDL FXU_IDL LSU_IDL CA_CLN CA_INV CA_ITV CA_SHR CA_SNP "
    "CSR_FAL CSR_SUC CSR_TOT FP_STAL FUL_CCY FUL_ICY STL_CCY STL_ICY MEM_RCY MEM_SCY MEM_WCY HW_INT INT_INS "
    "LST_INS SYC_INS TOT_IIS PRF_DM TLB_SD TLB_TL";
// Each follows L1_, L2_ or L3_.
constexpr std::string_view kCachePresets =
    "DCA DCH DCM DCR DCW ICA ICH ICM ICR ICW TCA TCH TCM TCR TCW LDM STM";

}  // namespace

std::string_view event_of_preset(std::string_view name) {
    for (const Preset& preset : kPresets) {
        if (equal_ignoring_case(name, preset.name))
            return !preset.on_intel.empty() && is_intel(cpu_id()) ? preset.on_intel : preset.event;
    }
    return {};
}

bool refuse_preset(std::string_view name, Event& event) {
    if (!equal_ignoring_case(first_chars(name, kPresetPrefix.size()), kPresetPrefix)) return false;
    const std::string_view rest = after_chars(name, kPresetPrefix.size());
    const bool is_cache =
        is_among(first_chars(rest, 3), "L1_ L2_ L3_") && is_among(after_chars(rest, 3), kCachePresets);
    const char* instead = is_cache                           ? "-e cache"
                          : is_among(rest, kFloatingPresets) ? "-e flops"
                          : is_among(rest, kOtherPresets)    ? "a native event from `perfregion list`"
                                                             : nullptr;
    if (instead == nullptr) return false;
    event.counter.type = PERF_TYPE_RAW;
    for (const char c : name) event.canonical.append(lower_case(c));
    event.refusal = Problem("perfregion has no event for this PAPI preset; use ", instead);
    return true;
}

void for_each_preset_name(NameVisitor visit) {
    for (const Preset& preset : kPresets) visit(preset.name, event_of_preset(preset.name));
}

}  // namespace perfregion
