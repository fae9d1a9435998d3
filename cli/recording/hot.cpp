#include "cli/recording/hot.hpp"

#include <set>
#include <utility>

#include "cli/recording/mapped_file.hpp"
#include "common/base/strings.hpp"
#include "common/recording/hot_file.hpp"

namespace perfregion {
namespace {

using recorded::HotCount;
using recorded::HotCounts;

std::optional<std::string> bytes_of_hex(std::string_view hex) {
    std::string bytes;
    for (; !hex.empty(); hex = after_chars(hex, 2)) {
        const std::optional<uint64_t> byte = parse_unsigned(first_chars(hex, 2), 16);
        if (!byte) return std::nullopt;
        bytes += static_cast<char>(*byte);
    }
    return bytes;
}

class HotParser {
public:
    explicit HotParser(HotByProcess& counts) : all_(counts) {}

    bool add_line(std::string_view line) {
        const std::string_view key = take_field(line, '\t');
        if (key == "count" || key == "edge") return add_count(line, key == "edge");
        if (key == "cost") return (current_.cost = parse_unsigned(line)).has_value();
        if (key == "period") return (current_.period = parse_unsigned(line).value_or(0)) != 0;
        if (key == "module") {
            const std::optional<std::string> id = bytes_of_hex(take_field(line, '\t'));
            modules_->push_back({unescaped(line), id.value_or("")});
            return id.has_value();
        }
        if (key == "process" || key == "events") flush();
        if (key == "process") process_ = unescaped(line);
        if (key != "events") return true;
        current_.is_exact = take_field(line, '\t') == "exact";
        for (current_.events.clear(); !line.empty() && current_.events.size() < layout::kMaxEvents;)
            current_.events.push_back(unescaped(take_field(line, '\t')));
        return line.empty();
    }

    // Even without counts, since the events say that there were none.
    void flush() {
        current_.modules = modules_;
        if (!current_.events.empty()) all_[process_].push_back(std::exchange(current_, without_counts()));
    }

private:
    HotCounts without_counts() const {
        return {current_.events, current_.is_exact, current_.cost, current_.period, true, modules_, {}};
    }

    bool add_count(std::string_view line, bool is_edge) {
        constexpr std::pair<std::string_view, HotCount::Code> kPlaces[] = {{"none", HotCount::Code::program},
                                                                           {"ours", HotCount::Code::ours},
                                                                           {"kernel", HotCount::Code::kernel},
                                                                           {"lost", HotCount::Code::lost}};
        const std::optional<uint64_t> node = parse_unsigned(take_field(line, '\t'));
        const std::string_view place = take_field(line, '\t');
        const std::optional<uint64_t> address = parse_unsigned(take_field(line, '\t'), 16);
        const std::optional<uint64_t> module = parse_unsigned(place);
        const auto* named = std::ranges::find(kPlaces, place, [](const auto& entry) { return entry.first; });
        if (!node || !address || (module ? *module >= modules_->size() : named == std::end(kPlaces)))
            return false;
        for (uint32_t event = 0; event < current_.events.size(); ++event) {
            const std::optional<uint64_t> count = parse_unsigned(take_field(line, '\t'));
            if (!count) return false;
            if (*count != 0)
                current_.counts.push_back({*node, *address, *count, module, event,
                                           module ? HotCount::Code::program : named->second, is_edge});
        }
        return true;
    }

    HotByProcess& all_;
    std::shared_ptr<std::vector<recorded::Module>> modules_ =
        std::make_shared<std::vector<recorded::Module>>();
    std::string process_;
    HotCounts current_;
};

}  // namespace

bool parse_hot_file(std::string_view text, HotByProcess& counts) {
    if (take_field(text, '\n') != kHotSignature) return false;
    HotParser parser(counts);
    bool is_sound = true;
    while (text.find('\n') != std::string_view::npos) is_sound &= parser.add_line(take_field(text, '\n'));
    parser.flush();
    return is_sound && text.empty();
}

HotByProcess read_hot_files(const std::filesystem::path& directory, std::vector<Warning>& warnings) {
    std::set<std::filesystem::path> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
        if (entry->path().extension() == kHotSuffix && entry->path().filename() != kHotNamesFile)
            files.insert(entry->path());
    }
    HotByProcess counts;
    for (const std::filesystem::path& file : files) {
        try {
            if (!parse_hot_file(MappedFile(file, MappedFile::Access::snapshot).bytes(), counts))
                warnings.push_back(
                    {"damaged", file.string() + " is damaged: some hot functions may be missing"});
        } catch (const std::system_error& failure) {
            warnings.push_back({"damaged", failure.what()});
        }
    }
    return counts;
}

}  // namespace perfregion
