#include "preload/process/rules.hpp"

#include <algorithm>

#include "preload/process/process.hpp"
#include "preload/support/lasting.hpp"

namespace perfregion {

void keep_rules() {
    Rules kept;
    Problem ignored;
    for (const Option option : layout::kOptions) {
        const std::string_view list = setup.settings.rules.list(option);
        const char* copy = list.empty() ? nullptr : keep_text(list);
        if (copy != nullptr) kept.read(option, copy, ignored);
    }
    setup.settings.rules = kept;
    setup.varies_calls = kept.varies_calls();
    setup.leaves_calls_out = kept.leaves_calls_out();
    auto* rules =
        static_cast<Rule*>(kept.size() != 0 ? allocate_lasting(kept.size() * sizeof(Rule)) : nullptr);
    if (rules == nullptr) return;
    kept.for_each([&](const Rule& rule) { rules[rule.number - 1] = rule; });
    setup.rules = {rules, kept.size()};
}

bool record_rules() {
    for (const Rule& rule : setup.rules) {
        layout::RuleRecord* record = process->store.allocate<layout::RuleRecord>(rule.text.size()).record;
        if (record == nullptr) return false;
        record->option = rule.option;
        record->length = static_cast<uint32_t>(rule.text.size());
        record->count = rule.count;
        std::ranges::copy(rule.text, layout::tail_of<char>(record));
        publish(*record, layout::Kind::rule);
    }
    return true;
}

}  // namespace perfregion
