#include "workloads/cosine/cases.hpp"

#include <array>
#include <cmath>
#include <string>

#include "harness/core/dice.hpp"
#include "harness/data/points.hpp"

namespace bench::cosine {
namespace {

constexpr std::array kAmong{"all", "earlier"};

Params shape(std::int64_t count, std::int64_t dim, const std::string& distribution = "normal") {
  return {{"count", count}, {"dim", dim}, {"distribution", distribution}};
}

}  // namespace

std::vector<Params> awkward_cases() {
  std::vector<Params> shapes{
      // No candidates, or only opposite ones.
      shape(0, 4), shape(1, 4), shape(2, 1), shape(3, 2),
      // Around the edges of tiles.
      shape(33, 17), shape(64, 64), shape(129, 3), shape(255, 33), shape(257, 129), shape(70, 1537),
      shape(40, 4096),
      // Enough for the tuned paths to be chosen.
      shape(259, 512, "uniform"), shape(1301, 16),
      // Many zero vectors and ties, and more equals than any list of candidates holds.
      shape(5, 1, "grid"), shape(1500, 2, "grid"), shape(700, 8, "far")};
  for (const std::string& distribution : distribution_names()) {
    shapes.push_back(shape(389, 35, distribution));
  }
  std::vector<Params> cases;
  for (Params& params : shapes) {
    for (const char* among : kAmong) {
      params.set("among", among);
      cases.push_back(params);
    }
  }
  return cases;
}

Params random_case(std::uint64_t seed) {
  constexpr double kMostWork = 5e7;
  Dice dice(seed);
  const std::int64_t dim = dice.size(1, 2048);
  const std::int64_t count = dice.size(0, std::llround(std::sqrt(kMostWork / (dim + 8))));
  Params params = shape(count, dim, dice.one_of(distribution_names()));
  params.set("among", dice.one_of(kAmong));
  params.set("seed", dice.between(0, 999));
  return params;
}

}  // namespace bench::cosine
