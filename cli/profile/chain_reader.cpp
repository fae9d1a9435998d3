#include "cli/profile/chain_reader.hpp"

#include "common/base/strings.hpp"

namespace perfregion {

// An inlined function counts as a frame, so the outermost addresses may not be needed.
CallChain chain_of(const recorded::Process& process, const recorded::Callers& callers, bool has_site,
                   Symbolizer& symbolizer) {
    CallChain chain;
    for (const recorded::CodeAddress& address : callers.addresses) {
        const recorded::Module module =
            address.module ? process.modules[*address.module] : recorded::Module{};
        for (const Frame& frame : symbolizer.frames_at(module, address.offset)) {
            const bool is_in_marker = frame.inlined && file_name_of(frame.file) == "perfregion.h";
            if (has_site && !chain.site) {
                if (!is_in_marker) chain.site = frame;
            } else if (chain.callers.size() < callers.wanted) {
                chain.callers.push_back(frame);
            }
        }
    }
    return chain;
}

}  // namespace perfregion
