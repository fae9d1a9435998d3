// A saved report as a JSON document, and checked access to its values. Null is the same as absent.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>

#include "cli/report/utf8.hpp"

namespace perfregion::saved {

using Json = nlohmann::json;

inline constexpr const char* kHowToSave = "save one with `perfregion report --format json > FILE`";

// Completes a sentence that starts with the source's name.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// A region's series can be most of a report, so all that is kept of it is each thread's number of calls, in
// the form of `per_thread`. Throws a Refusal.
Json parse_document(std::string_view text);

// A value that may be absent, and where it is in the document.
class Field {
public:
    Field(const Json* value, std::string place) : value_(value), place_(std::move(place)) {
        if (value != nullptr && value->is_null()) value_ = nullptr;
    }
    explicit operator bool() const { return value_ != nullptr; }

    Field operator[](const std::string& key) const {
        expect(&Json::is_object, "an object");
        return {value_ != nullptr && value_->contains(key) ? &value_->at(key) : nullptr, place_ + "." + key};
    }
    const Field& required() const {
        if (value_ == nullptr) throw Refusal(fmt::format("lacks {}; {}", place_, kHowToSave));
        return *this;
    }
    std::vector<Field> items() const {
        std::vector<Field> fields;
        if (!expect(&Json::is_array, "a list")) return fields;
        for (const Json& item : *value_)
            fields.emplace_back(&item, fmt::format("{}[{}]", place_, fields.size()));
        return fields;
    }
    std::vector<std::string> keys() const {
        std::vector<std::string> names;
        if (!expect(&Json::is_object, "an object")) return names;
        for (auto member = value_->begin(); member != value_->end(); ++member) names.push_back(member.key());
        return names;
    }
    std::string text() const {
        return expect(&Json::is_string, "text") ? from_utf8(value_->get<std::string>()) : "";
    }
    std::string spelling() const {
        return value_ == nullptr ? "" : value_->is_string() ? text() : value_->dump();
    }
    bool is_true() const { return expect(&Json::is_boolean, "true or false") && value_->get<bool>(); }
    std::optional<double> number() const {
        return expect(&Json::is_number, "a number") ? std::optional(value_->get<double>()) : std::nullopt;
    }
    std::optional<uint64_t> amount() const {
        const std::optional<double> value = number();
        if (!value) return std::nullopt;
        if (*value < 0 || *value > 0x1p64) refuse("from 0 to 2^64");
        if (value_->is_number_integer()) return value_->get<uint64_t>();
        return *value == 0x1p64 ? UINT64_MAX : static_cast<uint64_t>(std::round(*value));
    }
    int64_t whole() const { return static_cast<int64_t>(std::clamp(number().value_or(0), -0x1p62, 0x1p62)); }

private:
    [[noreturn]] void refuse(const char* wanted) const {
        throw Refusal(
            fmt::format("is damaged: {} should be {}", place_.empty() ? "the whole" : place_, wanted));
    }
    bool expect(bool (Json::*is_right)() const noexcept, const char* wanted) const {
        if (value_ != nullptr && !(value_->*is_right)()) refuse(wanted);
        return value_ != nullptr;
    }

    const Json* value_;
    std::string place_;
};

}  // namespace perfregion::saved
