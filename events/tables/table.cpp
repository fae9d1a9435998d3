#include "events/tables/table.hpp"

#include <fmt/format.h>

#include <map>

#include "common/base/strings.hpp"
#include "events/event.hpp"
#include "events/tables/json_file.hpp"

namespace perfregion::tables {
namespace {

// What ArchStdEvent refers to. In perf's tree that is two folders up: arm64/, from arm64/VENDOR/CPU/.
class StandardEntries {
public:
    explicit StandardEntries(const fs::path& folder)
        : unread_{folder, folder.parent_path().parent_path(), folder.parent_path()} {}

    const Entry& find(const std::string& name, const fs::path& asking) {
        while (!entries_.contains(name) && !unread_.empty()) {
            read_folder(unread_.back());
            unread_.pop_back();
        }
        if (entries_.contains(name)) return entries_.at(name);
        throw error_in(asking, fmt::format("needs the standard event {} from the two folders above it; {}",
                                           in_quotes(first_chars(name, 60)).view(), advice_));
    }

private:
    // A folder above may hold other JSON, so a bad file matters only if a name is missing.
    void read_folder(const fs::path& folder) {
        for (const fs::path& file : json_files_in(folder)) {
            try {
                for (Entry& entry : read_entries(file)) {
                    if (entry.standard.empty()) entries_.try_emplace(entry.name, entry);
                }
            } catch (const std::runtime_error& error) {
                advice_ = error.what();
            }
        }
    }

    std::vector<fs::path> unread_;  // the last is next
    std::map<std::string, Entry> entries_;
    std::string advice_ = "get all of arch/arm64, with common-and-microarch.json";
};

void fill_in(const Entry& standard, Entry& entry) {
    if (entry.name.empty()) entry.name = standard.name;
    if (entry.description.empty()) entry.description = standard.description;
    if (entry.unit.empty()) entry.unit = standard.unit;
    entry.terms = standard.terms;
    entry.refusal = standard.refusal;
    entry.is_metric = standard.is_metric;
}

// Other characters mean something in a list of events, and the modifiers need room.
bool can_be_typed(std::string_view name) {
    return name.size() + std::size(":uk") <= sizeof layout::EventRecord::name &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string_view::npos;
}

}  // namespace

std::vector<Entry> read_table(const fs::path& path) {
    const bool is_folder = fs::is_directory(path);
    StandardEntries standards(is_folder ? path : path.parent_path());
    std::vector<Entry> events;
    for (const fs::path& file : is_folder ? json_files_in(path) : std::vector{path}) {
        for (Entry& entry : read_entries(file)) {
            if (!entry.is_metric && !entry.standard.empty())
                fill_in(standards.find(entry.standard, file), entry);
            if (!entry.is_metric && can_be_typed(entry.name)) events.push_back(std::move(entry));
        }
    }
    return events;
}

}  // namespace perfregion::tables
