#include "workloads/knn/cases.hpp"

#include <algorithm>
#include <string>

#include "harness/core/dice.hpp"
#include "harness/data/points.hpp"

namespace bench::knn {
namespace {

Params shape(std::int64_t train_size, std::int64_t query_size, std::int64_t dim, std::int64_t k,
             const std::string& distribution = "normal") {
  return {{"train_size", train_size},
          {"query_size", query_size},
          {"dim", dim},
          {"k", k},
          {"distribution", distribution}};
}

Params with_classes(std::int64_t classes, Params params) {
  params.set("classes", classes);
  return params;
}

Params with_scores(const std::string& metric, Params params) {
  params.set("metric", metric);
  params.set("scores", "on");
  return params;
}

}  // namespace

std::vector<Params> awkward_cases() {
  std::vector<Params> cases{
      // Nothing, or next to nothing.
      shape(3, 0, 2, 1), shape(1, 1, 1, 1), shape(2, 33, 1, 2),
      // Around the edges of tiles.
      shape(31, 33, 5, 4), shape(64, 63, 8, 8), shape(129, 127, 17, 9), shape(255, 257, 3, 2),
      shape(256, 512, 16, 5), shape(513, 65, 33, 16), shape(1031, 67, 129, 33),
      shape(1025, 130, 64, 17), shape(700, 129, 100, 100),
      // The largest k and dim that work everywhere, and every row a neighbour.
      shape(1500, 9, 7, 1024), shape(70, 5, 4096, 70), shape(600, 20, 768, 10),
      // So few queries that the training rows are split, and the reverse.
      shape(50'021, 1, 16, 10), shape(20'011, 7, 128, 1), shape(30'011, 3, 3, 129),
      shape(40, 20'011, 16, 5),
      // Enough of both for the tuned paths to be chosen.
      shape(1024, 2051, 16, 5, "uniform"), shape(4099, 70, 128, 10, "uniform"),
      // A table of all distances, in large tiles and small, with ties down to the row's last digit.
      shape(2049, 131, 37, 24), shape(4096, 3, 130, 256), shape(1300, 5, 1, 40, "grid"),
      // Many neighbours: for a few queries in a long set, and for a device's worth of queries.
      shape(40'009, 2, 5, 300, "grid"), shape(600, 1031, 17, 40),
      // Votes that are unanimous, and votes that are all tied.
      with_classes(1, shape(100, 50, 4, 6)), with_classes(100'000, shape(300, 50, 4, 7)),
      with_classes(2, shape(300, 50, 4, 40)),
      // Ties at the k-th place, and more of them than any list of candidates holds.
      shape(3000, 70, 2, 4, "grid"), shape(60, 70, 24, 5, "duplicates")};
  for (const std::string& distribution : distribution_names()) {
    cases.push_back(shape(1100, 140, 16, 5, distribution));
    cases.push_back(shape(2053, 20, 67, 12, distribution));
  }
  for (const std::string metric : {"euclidean", "cosine", "dot"}) {
    // A grid of few columns is full of zero vectors.
    for (const Params& params :
         {shape(3, 0, 2, 1), shape(300, 70, 2, 290, "grid"), shape(1024, 515, 16, 5, "uniform"),
          shape(20'011, 3, 37, 10), shape(4099, 70, 128, 33, "outliers"),
          shape(1100, 40, 33, 5, "far"), shape(700, 20, 19, 3, "huge"),
          shape(700, 20, 19, 3, "tiny")}) {
      cases.push_back(with_scores(metric, params));
    }
  }
  return cases;
}

Params random_case(std::uint64_t seed) {
  constexpr std::int64_t kMostWork = 50'000'000;
  Dice dice(seed);
  const std::int64_t dim = dice.size(1, 1024);
  const std::int64_t train_size = dice.size(1, std::min<std::int64_t>(65'536, kMostWork / dim / 8));
  const std::int64_t k = dice.size(1, std::min<std::int64_t>(train_size, 1024));
  const std::int64_t affordable = kMostWork / (train_size * (dim + 8) + k * k);
  const std::int64_t query_size = dice.size(0, std::clamp<std::int64_t>(affordable, 1, 8192));
  Params params = shape(train_size, query_size, dim, k, dice.one_of(distribution_names()));
  params.set("classes", dice.size(1, 100));
  params.set("seed_train", dice.between(0, 999));
  params.set("seed_query", dice.between(1000, 1999));
  params.set("metric", dice.one_of(std::vector<std::string>{"euclidean", "cosine", "dot"}));
  params.set("scores", dice.one_of(std::vector<std::string>{"off", "on"}));
  return params;
}

}  // namespace bench::knn
