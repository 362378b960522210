// Seeded tables of points, in the shapes of data that make a search slow or wrong.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/core/array.hpp"
#include "harness/data/random.hpp"

namespace bench {

/// `uniform` first.
std::vector<std::string> distribution_names();

/// What all the tables of one case are drawn from, so that they share clusters and duplicates.
struct Population {
  std::string distribution;
  std::uint64_t seed = 0;
  /// The rows of the table that is searched.
  std::int64_t size = 0;
};

/// `spec` is a float array of any shape; its last axis holds a point.
Array draw_points(const Population& population, const ArraySpec& spec, Random random);

}  // namespace bench
