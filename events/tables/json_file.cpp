#include "events/tables/json_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "common/base/strings.hpp"
#include "events/tables/fields.hpp"

namespace perfregion::tables {
namespace {

using Json = nlohmann::json;

Json parse_json(const fs::path& file) {
    const std::string text = read_text(file);
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        if (error.byte > text.size()) throw damage_in(file, "it ends before its JSON does");
        const auto line = 1 + std::ranges::count(first_chars(text, error.byte - 1), '\n');
        throw damage_in(file, fmt::format("line {} is not JSON in UTF-8", line));
    } catch (const Json::out_of_range&) {
        throw damage_in(file, "a number is too large");
    }
}

// Other values than texts and numbers go by their type's name, which is no number. They are never walked,
// since they may be nested deeper than the stack allows.
Fields fields_of(const Json& object) {
    if (!object.is_object()) throw std::invalid_argument("it is not an object");
    Fields fields;
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
        if (value.is_null()) continue;
        if (key == "EventName" && !value.is_string()) throw std::invalid_argument("EventName is not a text");
        fields[key] = value.is_string()      ? value.get<std::string>()
                      : value.is_primitive() ? value.dump()
                                             : value.type_name();
    }
    return fields;
}

std::string label_of(const Json& object, size_t number) {
    const auto name = object.find("EventName");
    if (name == object.end() || !name->is_string()) return fmt::format("entry {}", number);
    return in_quotes(first_chars(name->get_ref<const std::string&>(), 80)).c_str();
}

}  // namespace

std::vector<Entry> read_entries(const fs::path& file) {
    const Json root = parse_json(file);
    if (file.native().ends_with("metricgroups.json") || root.contains("Metrics")) return {};
    const bool is_intels = root.contains("Events");
    const Json& list = is_intels ? root["Events"] : root;
    if (!list.is_array()) throw error_in(file, "is not a list of events; correct it, or move it away");

    std::vector<Entry> entries;
    for (size_t at = 0; at < list.size(); ++at) {
        try {
            std::optional<Entry> entry = entry_of(fields_of(list[at]));
            if (!entry) continue;
            entry->is_for_one_core_type = is_intels;
            entries.push_back(std::move(*entry));
        } catch (const std::invalid_argument& error) {
            throw damage_in(file, fmt::format("in {}, {}", label_of(list[at], at + 1), error.what()));
        }
    }
    return entries;
}

}  // namespace perfregion::tables
