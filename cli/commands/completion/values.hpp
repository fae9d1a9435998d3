// The values that an option takes.
#pragma once
#include <string_view>

#include "cli/commands/completion/grammar.hpp"
#include "cli/commands/completion/offer.hpp"

namespace perfregion {

// `typed` is the value so far. The suggestions are not narrowed to it.
Offer offer_values(std::string_view command, const OptionGrammar& option, std::string_view typed);

// Every event and set.
std::vector<Suggestion> event_suggestions();

}  // namespace perfregion
