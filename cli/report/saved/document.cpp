#include "cli/report/saved/document.hpp"

namespace perfregion::saved {
namespace {

constexpr size_t kDeepest = 64;

class DocumentBuilder {
public:
    explicit DocumentBuilder(Json& root) : slot_(&root) {}

    bool null() { return add(nullptr); }
    bool boolean(bool value) { return add(value); }
    bool number_integer(int64_t value) { return add(value); }
    bool number_unsigned(uint64_t value) {
        if (id_ != nullptr) *std::exchange(id_, nullptr) = value;
        return add(value);
    }
    bool number_float(double value, const std::string&) { return add(value); }
    bool string(const std::string& value) { return add(value); }
    static bool binary(const Json::binary_t&) { return false; }
    bool start_object(size_t) { return open(Json::value_t::object); }
    bool start_array(size_t) { return open(Json::value_t::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        id_ = nullptr;
        slot_ = nullptr;
        if (open_.back() == nullptr) {
            if (open_.size() == kInCall && name == "process") id_ = &owner_.first;
            if (open_.size() == kInCall && name == "thread") id_ = &owner_.second;
            return true;
        }
        if (open_.back()->contains(name))
            throw Refusal(fmt::format("has the key \"{}\" twice in one object", name));
        (open_.size() == kInRegion && name == "series" ? series_ : slot_) = &(*open_.back())[name];
        return true;
    }

    static bool parse_error(size_t, const std::string&, const Json::exception& error) {
        std::string_view why = error.what();
        why.remove_prefix(why.find("] ") + 2);
        throw Refusal(fmt::format("is not a JSON report ({}); {}",
                                  why.substr(0, std::min<size_t>(why.find("; last read"), 200)), kHowToSave));
    }

private:
    static constexpr size_t kInRegion = 3;
    static constexpr size_t kInCall = 5;

    Json* next_slot() {
        if (open_.empty()) return slot_;
        if (open_.back() == nullptr) return nullptr;
        return open_.back()->is_array() ? &open_.back()->emplace_back() : slot_;
    }
    bool add(const auto& value) {
        if (Json* slot = next_slot()) *slot = value;
        return true;
    }
    bool open(Json::value_t type) {
        if (open_.size() == kDeepest)
            throw Refusal(fmt::format("is not a report: it nests more than {} deep", kDeepest));
        Json* slot = next_slot();
        if (slot != nullptr) *slot = Json(type);
        open_.push_back(slot);
        return true;
    }
    bool close() {
        const bool in_series = open_.back() == nullptr;
        if (in_series && open_.size() == kInCall) ++calls_[owner_];
        open_.pop_back();
        if (in_series && open_.size() == kInRegion) {
            for (const auto& [owner, calls] : std::exchange(calls_, {}))
                series_->push_back({{"process", owner.first}, {"thread", owner.second}, {"calls", calls}});
            if (series_->is_null()) *series_ = Json::array();
        }
        return true;
    }

    std::vector<Json*> open_;  // null within a series
    Json* slot_;
    Json* series_ = nullptr;
    std::pair<uint64_t, uint64_t> owner_;  // of the call being read
    uint64_t* id_ = nullptr;               // the half of it that comes next
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> calls_;
};

}  // namespace

Json parse_document(std::string_view text) {
    Json document;
    DocumentBuilder builder(document);
    Json::sax_parse(text, &builder);
    return document;
}

}  // namespace perfregion::saved
