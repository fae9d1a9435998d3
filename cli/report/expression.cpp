#include "cli/report/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/base/strings.hpp"
#include "common/values/lists.hpp"

namespace perfregion {
namespace {

using Operation = Expression::Operation;

bool is_figure(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word(char c) { return starts_name(c) || is_figure(c); }

class ExpressionParser {
public:
    explicit ExpressionParser(std::string_view text) : text_(text) {}

    Expression parse() && {
        sum(0);
        skip_spaces();
        if (at_ < text_.size()) fail(next() == ')' ? "this ')' has no '('" : "expected + - * or /");
        return std::move(result_);
    }

private:
    char next(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

    void skip_spaces() {
        while (is_space(next())) ++at_;
    }

    bool take(char wanted) {
        skip_spaces();
        if (next() != wanted) return false;
        ++at_;
        return true;
    }

    [[noreturn]] void fail(std::string_view what) const {
        constexpr size_t kQuoted = 24;
        if (at_ == text_.size()) throw ExpressionError(fmt::format("{} at the end", what));
        throw ExpressionError(fmt::format("{} at column {}, '{}{}'", what, at_ + 1,
                                          text_.substr(at_, kQuoted),
                                          text_.size() - at_ > kQuoted ? "..." : ""));
    }

    // NOLINTBEGIN(misc-no-recursion): kDeepestExpression bounds it
    void sum(size_t depth) {
        product(depth);
        for (bool adds = false; (adds = take('+')) || take('-');) {
            product(depth);
            result_.steps.push_back({adds ? Operation::add : Operation::subtract});
        }
    }

    void product(size_t depth) {
        operand(depth);
        for (bool multiplies = false; (multiplies = take('*')) || take('/');) {
            operand(depth);
            result_.steps.push_back({multiplies ? Operation::multiply : Operation::divide});
        }
    }

    void operand(size_t depth) {
        if (depth > kDeepestExpression) fail(fmt::format("more than {} levels", kDeepestExpression));
        if (take('-')) {
            operand(depth + 1);
            result_.steps.push_back({Operation::negate});
        } else if (take('(')) {
            sum(depth + 1);
            if (!take(')')) fail("expected ')'");
        } else if (take('{')) {
            braced_name();
        } else if (starts_name(next())) {
            bare_name();
        } else if (is_figure(next()) || next() == '.') {
            number();
        } else {
            fail("expected a number, an event or '('");
        }
    }
    // NOLINTEND(misc-no-recursion)

    void number() {
        double value = 0;
        const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
        if (error != std::errc{}) fail("expected a number of at most 1e308");
        at_ = end - text_.data();
        if (next() == ',' && is_figure(next(1)))
            fail("a comma may mark decimals or thousands; write them as 1.5 and 1500,");
        result_.steps.push_back({Operation::number, value});
    }

    // A dash between two words belongs to the name.
    void bare_name() {
        const size_t start = at_;
        while (is_word(next()) || next() == '.' || next() == ':' || (next() == '-' && is_word(next(1))))
            ++at_;
        add_name(text_.substr(start, at_ - start));
    }

    void braced_name() {
        const size_t end = std::min(text_.find('}', at_), text_.size());
        const std::string_view name = trimmed(text_.substr(at_, end - at_));
        if (name.empty()) fail("expected an event");
        at_ = end;
        if (!take('}')) fail("expected '}'");
        add_name(name);
    }

    void add_name(std::string_view name) {
        std::vector<std::string>& names = result_.names;
        const size_t index = std::ranges::find(names, name) - names.begin();
        if (index == names.size()) names.emplace_back(name);
        result_.steps.push_back({Operation::name, 0, index});
    }

    std::string_view text_;
    size_t at_ = 0;
    Expression result_;
};

// A long formula may go on in the next line.
std::string_view take_definition(std::string_view& list) {
    const std::string_view all = list;
    take_item(list);
    for (std::string_view next = list; !next.empty() && take_item(next).find('=') == std::string_view::npos;)
        list = next;
    const std::string_view definition = first_chars(all, all.size() - list.size());
    return first_chars(definition, definition.find_last_not_of(",; \t\r\n") + 1);
}

}  // namespace

std::optional<double> Expression::value(std::span<const double> values) const {
    std::vector<double> stack;
    const auto pop = [&] {
        const double top = stack.back();
        stack.pop_back();
        return top;
    };
    for (const Step& step : steps) {
        const double right = step.operation > Operation::name ? pop() : 0;
        switch (step.operation) {
        case Operation::number: stack.push_back(step.number); break;
        case Operation::name: stack.push_back(values[step.name]); break;
        case Operation::negate: stack.push_back(-right); break;
        case Operation::add: stack.back() += right; break;
        case Operation::subtract: stack.back() -= right; break;
        case Operation::multiply: stack.back() *= right; break;
        case Operation::divide:
            if (right == 0) return std::nullopt;
            stack.back() /= right;
        }
        if (!std::isfinite(stack.back())) return std::nullopt;
    }
    return stack.back() + 0.0;  // never -0
}

Expression parse_expression(std::string_view text) {
    if (text.size() > kLongestExpression)
        throw ExpressionError(fmt::format("the expression is longer than {} characters", kLongestExpression));
    return ExpressionParser(text).parse();
}

MetricDefinition parse_metric(std::string_view text) {
    const size_t equals = text.find('=');
    const std::string_view name = trimmed(text.substr(0, equals));
    const auto allowed = [](char c) { return is_word(c) || c == '-' || c == '.'; };
    if (equals == std::string_view::npos || name.empty() || name.size() > kLongestMetricName ||
        !starts_name(name[0]) || !std::ranges::all_of(name, allowed)) {
        throw ExpressionError(fmt::format(
            "write NAME=EXPRESSION, as in 'cpi=cycles/instructions'; a name starts with a letter and has at "
            "most {} letters, digits, '_', '-' and '.'",
            kLongestMetricName));
    }
    const std::string_view formula = trimmed(text.substr(equals + 1));
    try {
        return {std::string(name), std::string(formula), parse_expression(formula)};
    } catch (const ExpressionError& error) {
        constexpr size_t kQuoted = 60;
        throw ExpressionError(fmt::format("in '{}{}': {}", formula.substr(0, kQuoted),
                                          formula.size() > kQuoted ? "..." : "", error.what()));
    }
}

std::vector<MetricDefinition> parse_metrics(std::string_view list) {
    std::vector<MetricDefinition> metrics{parse_metric(take_definition(list))};
    while (!list.empty()) metrics.push_back(parse_metric(take_definition(list)));
    return metrics;
}

}  // namespace perfregion
