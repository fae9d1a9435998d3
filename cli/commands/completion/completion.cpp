#include "cli/commands/completion/completion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/completion/values.hpp"

namespace perfregion {
namespace {

// Where the finished words leave off.
struct Place {
    const CommandGrammar* command = nullptr;  // null after one that does not exist
    const OptionGrammar* awaits_value = nullptr;
    bool options_ended = false;
    bool after_help = false;
    size_t operands = 0;
    size_t program_at = 0;  // from 1, once `run` has its program
};

std::string_view option_name_in(std::string_view word) {
    return word.substr(0, word.starts_with("--") ? word.find('=') : 2);
}

const OptionGrammar* option_in(const CommandGrammar& command, std::string_view word) {
    for (const OptionGrammar& option : command.options) {
        if (std::ranges::count(option.names, option_name_in(word)) != 0) return &option;
    }
    return nullptr;
}

Place place_after(const Grammar& grammar, std::span<const std::string> finished) {
    Place place{&grammar.top};
    for (size_t at = 0; at < finished.size() && place.command != nullptr && place.program_at == 0; ++at) {
        const std::string& word = finished[at];
        if (place.awaits_value != nullptr) {
            place.awaits_value = nullptr;
        } else if (!place.options_ended && word == "--") {
            place.options_ended = true;
        } else if (!place.options_ended && word.size() > 1 && word[0] == '-') {
            const OptionGrammar* option = option_in(*place.command, word);
            if (option != nullptr && !option->value.empty() && option_name_in(word) == word)
                place.awaits_value = option;
        } else if (place.command != &grammar.top) {
            ++place.operands;
            if (place.command->name == "run") place.program_at = at + 1;
        } else if (word == "help" && !place.after_help) {
            place.after_help = true;
        } else {
            const auto found = std::ranges::find(grammar.commands, word, &CommandGrammar::name);
            place = {found == grammar.commands.end() || place.after_help ? nullptr : &*found};
        }
    }
    return place;
}

Offer offer_options(const CommandGrammar& command, std::string_view typed) {
    const OptionGrammar* named = option_in(command, typed);
    const size_t name_size = option_name_in(typed).size();
    if (named != nullptr && !named->value.empty() && name_size < typed.size()) {
        const size_t value_at = name_size + (typed.starts_with("--") ? 1 : 0);
        Offer offer = offer_values(command.name, *named, typed.substr(value_at));
        offer.kept.insert(0, typed.substr(0, value_at));
        return offer;
    }
    Offer offer;
    for (const OptionGrammar& option : command.options) {
        const std::string summary =
            option.help.substr(0, std::min(option.help.find('\n'), option.help.find(" [")));
        for (const std::string& name : option.names) offer.suggestions.push_back({name, summary});
    }
    return offer;
}

Offer offer_commands(const Grammar& grammar, bool with_help) {
    Offer offer;
    for (const CommandGrammar& command : grammar.commands)
        offer.suggestions.push_back({command.name, command.summary});
    if (with_help) offer.suggestions.push_back({"help", "Show the options of a command"});
    return offer;
}

Offer offer_for(const Grammar& grammar, std::span<const std::string> words) {
    const std::string& typed = words.back();
    const Place place = place_after(grammar, words.first(words.size() - 1));
    if (place.command == nullptr) return {};
    const std::string& command = place.command->name;
    if (place.program_at != 0) return {"program", std::to_string(place.program_at)};
    if (place.awaits_value != nullptr) return offer_values(command, *place.awaits_value, typed);
    if (typed.starts_with('-') && !place.options_ended) return offer_options(*place.command, typed);
    if (place.command == &grammar.top) return offer_commands(grammar, !place.after_help);
    if (command == "report") return {"folders"};
    if (command == "diff") return {"files"};
    if (place.operands != 0) return {};
    if (command == "run" || command == "functions") return {"program", std::to_string(words.size())};
    if (command == "list") return {.suggestions = event_suggestions()};
    return offer_options(*place.command, typed);
}

}  // namespace

std::string complete(const Grammar& grammar, std::span<const std::string> words) {
    if (words.empty()) return complete(grammar, std::vector<std::string>(1));
    const Offer offer = offer_for(grammar, words);
    std::string answer = fmt::format("{}\n{}\n", offer.kind, offer.kept);
    for (const auto& [text, description] : offer.suggestions) {
        if ((offer.kept + text).starts_with(words.back()))
            answer += fmt::format("{}\t{}\n", text, description.substr(0, description.find('\n')));
    }
    return answer;
}

}  // namespace perfregion
