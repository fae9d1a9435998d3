#include "binary/flow/callees.hpp"

#include "binary/files/walk.hpp"
#include "binary/patching/name_lists.hpp"
#include "common/arch/hooks/code.hpp"

namespace perfregion::binary {
namespace {

constexpr std::string_view kNeverReturn =
    "abort exit Exit quick_exit pthread_exit assert_fail assert_perror_fail stack_chk_fail chk_fail "
    "fortify_fail longjmp siglongjmp longjmp_chk cxa_throw cxa_rethrow cxa_bad_cast cxa_bad_typeid "
    "cxa_throw_bad_array_new_length cxa_call_unexpected cxa_call_terminate Unwind_Resume ZSt9terminatev "
    "gfortran_stop_* gfortran_error_stop_* gfortran_runtime_error* gfortran_os_error*";
constexpr std::string_view kReturnTwice = "setjmp sigsetjmp getcontext";

// Such as std::__throw_length_error.
bool is_thrower_of_libstdcxx(std::string_view name) {
    return name.starts_with("ZSt") && name.substr(std::min<size_t>(5, name.size())).starts_with("__throw_");
}

}  // namespace

Callees::Callees(const Object& object) : object_(object) {
    const auto& dynamic = object.dynamic();
    dynamic.for_each_relocation([&](const Elf64_Rela& relocation) {
        const uint32_t type = ELF64_R_TYPE(relocation.r_info);
        if (type == arch::kJumpSlot || type == arch::kGlobalData)
            imports_.emplace(relocation.r_offset, dynamic.name_of(relocation));
    });
}

std::string_view Callees::name_of(const Instruction& call) const {
    std::string_view name;
    const auto import =
        imports_.find(call.has_target() ? slot_of_plt_entry(object_, call.target) : call.refers_to);
    if (import != imports_.end()) name = import->second;
    const Symbol* symbol = call.has_target() ? object_.symbol_around(call.target) : nullptr;
    if (symbol != nullptr && symbol->address == call.target) name = symbol->name();
    return name.substr(std::min(name.size(), name.find_first_not_of('_')));
}

bool Callees::code_never_returns(uint64_t entry, int depth) const {
    constexpr int kDeepest = 8;
    if (depth == kDeepest) return false;
    // While it is looked at, a function returns: that ends a recursion.
    if (const auto [known, is_new] = verdicts_.emplace(entry, false); !is_new) return known->second;
    const std::optional<Function> function = object_.function_at(entry);
    if (!function || function->address != entry || function->size == 0) return false;
    bool may_return = false;
    const auto visit = [&](const Instruction& instruction, uint64_t) {
        const bool jumps_out =
            instruction.has_target() && !instruction.is_call() && !is_inside(*function, instruction.target);
        may_return = instruction.flow == Flow::stop || instruction.flow == Flow::indirect_jump ||
                     (jumps_out && !never_returns(instruction, depth + 1));
        return !may_return;
    };
    const bool is_decoded =
        walk(object_, body_of(*function), visit) && (may_return || walk(object_, function->cold, visit));
    return verdicts_[entry] = is_decoded && !may_return;
}

bool Callees::never_returns(const Instruction& call, int depth) const {
    // A program's own function of such a name is judged by its code.
    const bool is_import = !call.has_target() || imports_.contains(slot_of_plt_entry(object_, call.target));
    if (!is_import) return code_never_returns(call.target, depth);
    const std::string_view name = name_of(call);
    return lists(kNeverReturn, name) || is_thrower_of_libstdcxx(name);
}

bool Callees::returns_twice(const Instruction& call) const { return lists(kReturnTwice, name_of(call)); }

}  // namespace perfregion::binary
