// The arithmetic in which metrics are written. It knows nothing of events: names are only text here.
#pragma once
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace perfregion {

inline constexpr size_t kLongestExpression = 1024;
inline constexpr size_t kDeepestExpression = 32;
inline constexpr size_t kLongestMetricName = 40;

struct Expression {
    enum class Operation { number, name, negate, add, subtract, multiply, divide };
    struct Step {
        Operation operation;
        double number = 0;
        size_t name = 0;
    };

    std::vector<std::string> names;  // each once, in the order of their first use
    std::vector<Step> steps;         // in postfix order

    // `values` is parallel to `names`. Nothing where it divides by zero or overflows.
    std::optional<double> value(std::span<const double> values) const;
};

struct MetricDefinition {
    std::string name;
    std::string text;
    Expression expression;
};

struct ExpressionError : std::runtime_error {
    using runtime_error::runtime_error;
};

// Both throw an ExpressionError that says where the text is wrong.
Expression parse_expression(std::string_view text);
MetricDefinition parse_metric(std::string_view text);  // name=expression
// One or more.
std::vector<MetricDefinition> parse_metrics(std::string_view list);

}  // namespace perfregion
