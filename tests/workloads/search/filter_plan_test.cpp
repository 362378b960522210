#include "workloads/search/filter_plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace bench::search {
namespace {

constexpr int kWorkers = 66;
constexpr double kSpare = 130e6;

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
  SCOPED_TRACE(shape_text({shape.rows, shape.queries, shape.dim, shape.k}));
  const std::int64_t points = shape.rows + (shape.pairs == Pairs::all ? shape.queries : 0);
  const double memory = static_cast<double>(4 * points * shape.dim + 8 * shape.rows) + kSpare;
  const FilterPlan plan = plan_filter(shape, memory).value_or(FilterPlan{});
  ASSERT_GT(plan.stride, 0);
  EXPECT_LE(bytes_of(plan), memory);
  EXPECT_GE(plan.sampled, shape.k);
  EXPECT_GE(plan.groups, shape.k);
  EXPECT_GE(plan.finalists, shape.k);
  constexpr int kLargestFinalist = 16;
  EXPECT_LT((plan.ranks_by_block ? 1 : 2) * plan.finalists * kLargestFinalist, 48 << 10);
}

TEST(FilterPlan, KeepsWithinTheSizeOfTheInputs) {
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

TEST(FilterPlan, LeavesToThePlainSearchWhatItCannotDo) {
  EXPECT_FALSE(plan_filter({.rows = 3'000'000'000, .queries = 100, .dim = 8}, 1e12));
  EXPECT_FALSE(plan_filter({.rows = 5000, .queries = 100, .dim = 8, .k = 1025}, 1e12));
  EXPECT_FALSE(plan_filter({.rows = 5000, .queries = 0, .dim = 8}, 1e12));
  EXPECT_FALSE(plan_filter({.rows = 5000, .queries = 100, .dim = 8}, 1e3));
}

TEST(FilterPlan, PaysOnlyForEnoughWork) {
  EXPECT_TRUE(filter_pays({.rows = 1'000'000, .queries = 100, .dim = 768, .k = 100}));
  EXPECT_TRUE(filter_pays({.rows = 1'000'000, .queries = 10'000, .dim = 16, .k = 10}));
  EXPECT_TRUE(filter_pays({.rows = 1'000'000, .queries = 10'000, .dim = 128, .k = 1024}));
  EXPECT_FALSE(filter_pays({.rows = 16'384, .queries = 10'000, .dim = 3, .k = 1024}));
  EXPECT_FALSE(filter_pays({.rows = 1'000'000, .queries = 1, .dim = 768}));
  EXPECT_FALSE(filter_pays({.rows = 1000, .queries = 100, .dim = 768, .k = 100}));
  EXPECT_FALSE(filter_pays({.rows = 1000, .queries = 1000, .dim = 16}));
}

TEST(FilterPlan, AsksForALargerGainWithOneNeighbourAndFewQueries) {
  EXPECT_TRUE(filter_pays({.rows = 1'000'000, .queries = 100, .dim = 100, .k = 10}));
  EXPECT_FALSE(filter_pays({.rows = 1'000'000, .queries = 100, .dim = 100, .k = 1}));
  EXPECT_TRUE(filter_pays({.rows = 1'000'000, .queries = 10'000, .dim = 3, .k = 1}));
}

}  // namespace
}  // namespace bench::search
