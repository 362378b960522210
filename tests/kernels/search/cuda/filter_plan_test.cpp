#include "kernels/search/cuda/tensor_filter/filter_plan.hpp"

#include "kernels/search/cuda/costs.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

namespace bench::search::gpu {
namespace {

constexpr int kWorkers = 66;

/// How often each tile is visited, and how many tiles the busiest worker has.
std::pair<std::vector<int>, int> visit(const Sweep& sweep, int workers) {
  std::vector<int> visits(static_cast<std::size_t>(sweep.end_row) * sweep.columns);
  int busiest = 0;
  for (int worker = 0; worker < workers; ++worker) {
    int tiles = 0;
    for (TileWalk walk(sweep, worker, workers); !walk.done(); walk.next(), ++tiles) {
      ++visits.at(walk.row() * sweep.columns + walk.column());
    }
    busiest = std::max(busiest, tiles);
  }
  return {visits, busiest};
}

void expect_each_tile_once(const Sweep& sweep, int workers) {
  std::vector<int> expected;
  for (int row = 0; row < sweep.end_row; ++row) {
    for (int column = 0; column < sweep.columns; ++column) {
      const bool wanted = row >= sweep.first_row && (!sweep.triangular || row <= column);
      expected.push_back(wanted ? 1 : 0);
    }
  }
  EXPECT_EQ(visit(sweep, workers).first, expected)
      << "rows from " << sweep.first_row << ", run " << sweep.run << ", band " << sweep.band << ", "
      << workers << " workers";
}

TEST(TileWalk, VisitsEachTileOnce) {
  for (const bool triangular : {false, true}) {
    for (const int first_row : {0, 7, 16}) {
      for (const auto& [run, band] : {std::pair{1, 1}, {1, 5}, {3, 4}, {4, 19}, {40, 2}}) {
        for (const int workers : {1, 7, 500}) {
          expect_each_tile_once({first_row, 17, 19, run, band, triangular}, workers);
        }
      }
    }
  }
}

TEST(TileWalk, BalancedWorkersFinishTogether) {
  for (const Sweep& tiles :
       {Sweep{.end_row = 3907, .columns = 40}, Sweep{.end_row = 3907, .columns = 1},
        Sweep{.end_row = 4, .columns = 3907},
        Sweep{.end_row = 118, .columns = 118, .triangular = true}}) {
    const auto [visits, busiest] = visit(balance(tiles, 16, kWorkers, tiles.end_row), kWorkers);
    EXPECT_LT(busiest, 1.06 * static_cast<double>(std::ranges::count(visits, 1)) / kWorkers);
  }
}

void expect_plan_within_memory(const SearchShape& shape) {
  SCOPED_TRACE(testing::Message() << shape.rows << " rows of " << shape.dim << ", k " << shape.k);
  const FilterPlan plan = plan_filter(shape);
  const double rows_in_f16 = 2.0 * shape.rows * std::max<std::int64_t>(shape.dim, kSliceWidth);
  EXPECT_LE(bytes_of(plan), 5.5 * rows_in_f16 + 400e6);
  EXPECT_GE(plan.sampled, shape.k);
  EXPECT_GE(plan.groups, shape.k);
}

TEST(FilterPlan, KeepsToTheSizeOfTheRowsHoweverManyQueries) {
  for (const std::int64_t dim : {1, 16, 100, 4096}) {
    for (const std::int64_t rows : {300, 2000, 100'000, 3'000'000, 2'000'000'000}) {
      for (const std::int64_t k : {1, 10, 256, 1024}) {
        if (k > rows) continue;
        expect_plan_within_memory({.rows = rows, .queries = 1, .dim = dim, .k = k});
        expect_plan_within_memory({.rows = rows, .queries = 5'000'000'000, .dim = dim, .k = k});
      }
    }
    expect_plan_within_memory(
        {.rows = 200'000, .queries = 200'000, .dim = dim, .pairs = Pairs::earlier});
    expect_plan_within_memory(
        {.rows = 50'000'000, .queries = 50'000'000, .dim = dim, .pairs = Pairs::others});
  }
}

std::string_view chosen(const SearchShape& shape, const Options& options = {},
                        Instructions instructions = Instructions::wgmma) {
  return name_of(rank_paths(shape, instructions, options).front());
}

TEST(Choice, FollowsTheSizes) {
  EXPECT_EQ(chosen({.rows = 1000, .queries = 1'000'000, .dim = 16, .k = 5}), "tiny_set");
  EXPECT_EQ(chosen({.rows = 2000, .queries = 1'000'000, .dim = 17, .k = 17}), "small_set");
  EXPECT_EQ(chosen({.rows = 1'000'000, .queries = 10'000, .dim = 128, .k = 10}), "tensor_filter");
  EXPECT_EQ(chosen({.rows = 2000, .queries = 100, .dim = 768, .k = 1000}), "radix_select");
  EXPECT_EQ(chosen({.rows = 3'000'000'000, .queries = 100, .dim = 8}), "brute_force");
  EXPECT_EQ(chosen({.rows = 5000, .queries = 100, .dim = 8, .k = 1025}), "brute_force");
}

TEST(Choice, RanksWithHeapsOnlyManyQueriesWithASmallK) {
  for (const int bytes : {4, 8}) {
    EXPECT_TRUE(keeps_heaps({1025, 60001, 21, 5, bytes}));
    EXPECT_TRUE(keeps_heaps({300, 60001, 6, 16, bytes}));
    EXPECT_TRUE(keeps_heaps({1300, 60001, 5, 9, bytes}));
    EXPECT_FALSE(keeps_heaps({900, 9001, 6, 60, bytes}));
    EXPECT_FALSE(keeps_heaps({1'000'000, 1'000'000, 6, 65, bytes}));
  }
}

TEST(Choice, PacksTheRowsForOneQueryOnlyIfTheyAreSearchedAgain) {
  const SearchShape shape{.rows = 1'000'000, .queries = 1, .dim = 128, .k = 10};
  EXPECT_EQ(chosen(shape), "group_scan");
  EXPECT_THAT(chosen(shape, {.is_searched_once = true}),
              testing::AnyOf("brute_force", "radix_select"));
}

TEST(Choice, KeepsToTheDeviceAndTheOptions) {
  const SearchShape shape{.rows = 1000, .queries = 1'000'000, .dim = 16, .k = 5};
  EXPECT_EQ(chosen(shape, {}, Instructions::short_mma), "small_set");
  EXPECT_EQ(chosen(shape, {.metric = Metric::dot}), "small_set");
  EXPECT_EQ(chosen(shape, {.tensor_cores = TensorCores::off}), "brute_force");
  EXPECT_EQ(chosen(shape, {.path = "group_scan"}), "group_scan");
  EXPECT_THROW(chosen(shape, {.path = "quick"}), std::invalid_argument);
}

}  // namespace
}  // namespace bench::search::gpu
