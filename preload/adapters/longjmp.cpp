// Stands in front of libc's longjmp, to end the runs of loops in the frames that it leaves. Otherwise a later
// region that is deeper in the stack would seem to lie within them.
#include <csetjmp>

#include "common/arch/hooks/frames.hpp"
#include "preload/adapters/takeover.hpp"
#include "preload/adapters/tool.hpp"
#include "preload/hooks/unwinding.hpp"

namespace perfregion {
namespace jumping {
namespace {

using Jump = void (*)(jmp_buf, int);

// The other names are aliases of the first.
constexpr std::string_view kNames[] = {"siglongjmp", "__longjmp_chk"};
constexpr std::string_view kSigns[] = {"gnu_get_libc_version"};
Jump originals[std::size(kNames)];

template <size_t Index>
void jump(jmp_buf target, int value) {
    end_loops_between(reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()), arch::stack_saved_in(target));
    originals[Index](target, value);
}

void take_over(Takeover& library) {
    const Jump ours[] = {jump<0>, jump<1>};
    for (size_t i = 0; i < std::size(kNames); ++i) {
        const uintptr_t original = library.original(kNames[i]);
        if (original == 0 || originals[i] != nullptr) continue;
        originals[i] = reinterpret_cast<Jump>(original);
        library.intercept(kNames[i], reinterpret_cast<uintptr_t>(ours[i]));
    }
}

bool is_wanted(const Settings&) { return arch::kHasProbes; }

}  // namespace
}  // namespace jumping

constinit const Tool longjmp_tool{"loop", jumping::kSigns, jumping::is_wanted, jumping::take_over,
                                  variable::kLoop};

}  // namespace perfregion
