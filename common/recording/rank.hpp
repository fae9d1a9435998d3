// A process's place in a parallel job, as its launcher tells it through the environment.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

struct Rank {
    uint32_t number = 0;
    uint32_t size = 0;  // of the job; 0 if it is not known
    uint64_t job = 0;   // a hash of what all its ranks are told, size included. A later job may repeat it
    bool job_has_id = false;
    // A batch script looks like rank 0 too, so this is a rank only if another of its job turns up.
    bool presumed = false;

    bool is_possible() const {
        return number <= INT32_MAX && size <= INT32_MAX && (size == 0 || number < size);
    }
    bool has_peers() const { return size != 1; }
    bool may_be_alone() const { return presumed || (size == 0 && number == 0); }
};

std::optional<Rank> rank_from_environment();
// For the first process of a rank, which is to join the others. Nothing if there can be none.
std::optional<Rank> rank_among_peers();

// As a token and a manifest hold it.
Text<48> spelling_of(const Rank& rank);
std::optional<Rank> parse_rank(std::string_view spelling);

}  // namespace perfregion
