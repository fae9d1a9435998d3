#include "cli/run/sampling/sums.hpp"

#include <fmt/format.h>

#include <iterator>

#include "common/recording/hot_file.hpp"

namespace perfregion::sampling {
namespace {

std::string spelt_for_a_line(std::string_view text) {
    std::string spelling;
    for (const char c : text) {
        if (c == '\\' || c == '\n') spelling += '\\';
        spelling += c == '\n' ? 'n' : c;
    }
    return spelling;
}

const char* name_of(Sums::Place place) {
    switch (place) {
    case Sums::Place::program: return "none";
    case Sums::Place::ours: return "ours";
    case Sums::Place::kernel: return "kernel";
    case Sums::Place::lost: return "lost";
    }
    return "none";
}

}  // namespace

std::string Sums::text(std::string_view event, uint64_t period, uint64_t cost) const {
    std::string head = fmt::format("{}\nevents\tsampled\t{}\n", kHotSignature, spelt_for_a_line(event));
    head += fmt::format("period\t{}\n", period);
    if (cost != 0) head += fmt::format("cost\t{}\n", cost);
    std::unordered_map<const CodeFile*, std::string> numbers;
    std::string counts;
    for (const auto& [process_file, sums] : by_process_) {
        counts += fmt::format("process\t{}\n", spelt_for_a_line(process_file));
        for (const auto& [key, count] : sums) {
            if (key.file != nullptr && numbers.try_emplace(key.file, std::to_string(numbers.size())).second)
                head += fmt::format("module\t{}\t{}\n", key.file->build_id, spelt_for_a_line(key.file->path));
            const char* place = key.file != nullptr ? numbers[key.file].c_str() : name_of(key.place);
            fmt::format_to(std::back_inserter(counts), "count\t{}\t{}\t{:x}\t{}\n", key.node, place,
                           key.address, count);
        }
    }
    return head + counts;
}

}  // namespace perfregion::sampling
