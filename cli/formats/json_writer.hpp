// What all JSON outputs share. The library spells every value; this only spreads a long document over lines,
// so that it need not be kept whole.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "cli/formats/output.hpp"
#include "cli/report/amount.hpp"
#include "cli/report/utf8.hpp"

namespace perfregion {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

inline Json or_null(Amount amount) { return or_null(amount.optional()); }

// A whole number has no point.
inline Json json_number(std::optional<double> value) {
    const bool is_whole = value && std::abs(*value) < 0x1p53 && *value == std::floor(*value);
    return is_whole ? Json(static_cast<int64_t>(*value)) : or_null(value);
}

inline Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(as_utf8(text)); }

// With its quotes; valid whatever the bytes.
inline std::string json_string(std::string_view text) { return Json(as_utf8(text)).dump(); }

Json json_list(const auto& items, const auto& as_json) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(as_json(item));
    return list;
}

inline Json json_texts(const std::vector<std::string>& texts) {
    return json_list(texts, [](const std::string& text) { return as_utf8(text); });
}

// An object that is written as its members come.
class JsonObject {
public:
    // The outermost has a line for each member.
    explicit JsonObject(Output& out, size_t depth = 0) : out_(out), depth_(depth) { out << "{"; }

    void add(std::string_view key, const Json& value) { begin(key) << value.dump(); }

    // Those of another object, which has some.
    void add_members(const Json& object) {
        const std::string text = object.dump();
        separate() << std::string_view(text).substr(1, text.size() - 2);
    }

    // `write_items` is given a function that starts the next item's line, and returns where to write it.
    void add_list(std::string_view key, const auto& write_items) {
        begin(key) << "[";
        const std::string separator = ",\n" + std::string(depth_ + 2, ' ');
        size_t skip = 1;
        write_items(
            [&]() -> Output& { return out_ << std::string_view(separator).substr(std::exchange(skip, 0)); });
        out_ << "]";
    }

    void add_list(std::string_view key, const auto& items, const auto& as_json) {
        add_list(key, [&](const auto& next) {
            for (const auto& item : items) next() << Json(as_json(item)).dump();
        });
    }

    void close() { out_ << (depth_ == 0 ? "}\n" : "}"); }

private:
    Output& separate() {
        return std::exchange(is_empty_, false) ? out_ : out_ << (depth_ == 0 ? ",\n " : ",");
    }
    Output& begin(std::string_view key) {
        return separate() << "\"" << key << (depth_ == 0 ? "\": " : "\":");
    }

    Output& out_;
    size_t depth_;
    bool is_empty_ = true;
};

}  // namespace perfregion
