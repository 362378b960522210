#pragma once

#include <cstdint>
#include <span>

namespace bench::search::cpu {

/// The most frequent label of these rows. The lowest wins a tie.
std::int64_t vote(std::span<const std::int64_t> rows, const std::int64_t* labels);

}  // namespace bench::search::cpu
