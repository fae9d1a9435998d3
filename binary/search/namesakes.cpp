#include "binary/search/namesakes.hpp"

#include "binary/names/libiberty.hpp"
#include "common/recording/layout.hpp"

namespace perfregion::binary {

size_t Namesakes::add(const Stem& stem, const Demangled& names) {
    auto& name = *names_.try_emplace(names.name).first;
    auto& overload = *name.second.try_emplace(names.parameters).first;
    overload.second.has_head |= !stem.is_part;
    const bool is_deleting = stem.text.ends_with("D0Ev") && names.name.find("::~") != std::string::npos;
    added_.push_back({&name, &overload, stem.is_part, is_deleting});
    return added_.size() - 1;
}

std::string Namesakes::region_of(size_t number) const {
    const Added& function = added_[number];
    std::string region = function.name->first;
    if (function.name->second.size() > 1) region += function.overload->first;
    constexpr size_t kLongest = layout::kMaxNameBytes / 2;
    if (region.size() > kLongest) region = region.substr(0, kLongest) + ellipsis_for(region);
    // A head goes on into its part, and a deleting destructor calls the plain one. Under one name, such a
    // call would count as two.
    if (function.is_part && function.overload->second.has_head) region += ".part";
    if (function.is_deleting) region += ".deleting";
    return region;
}

}  // namespace perfregion::binary
