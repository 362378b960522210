#include "harness/tune/search.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "harness/core/formula.hpp"

namespace bench::tune {
namespace {

/// The times of an exhaustive search.
struct RecordedSearch {
  explicit RecordedSearch(const std::string& name) {
    std::ifstream file(std::filesystem::path(BENCH_TESTS_FOLDER) / "harness/tune" / name);
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with('#')) continue;
      std::istringstream words(line);
      KnobPoint point(std::istream_iterator<int>(words), {});
      scores.emplace_back(point.back());
      point.pop_back();
      points.push_back(point);
    }
  }

  std::vector<std::size_t> replay(const SearchPlan& plan) const {
    std::vector<std::size_t> tried;
    search(points, plan, [&](std::span<const std::size_t> step) {
      std::vector<Score> theirs;
      for (const std::size_t position : step)
        theirs.push_back(scores[tried.emplace_back(position)]);
      return theirs;
    });
    return tried;
  }

  /// Of the first ten, with a fifth of the evaluations.
  int seeds_within_five_percent() const {
    const double enough = 1.05 * std::ranges::min(scores).value();
    int count = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      count += std::ranges::any_of(replay({points.size() / 5, seed}), [&](std::size_t position) {
        return scores[position] <= enough;
      });
    }
    return count;
  }

  std::vector<KnobPoint> points;
  std::vector<Score> scores;
};

TEST(TuningSearch, AFifthOfTheVariantsNearlyAlwaysFindsTheBest) {
  const RecordedSearch gpu("matmul_on_h100.txt");
  ASSERT_EQ(gpu.points.size(), 225);
  EXPECT_GE(gpu.seeds_within_five_percent(), 9);
}

TEST(TuningSearch, KeepsToItsBudgetAndItsSeedWhateverFails) {
  RecordedSearch times("matmul_on_h100.txt");
  for (const std::size_t survivors : {225, 20, 0}) {
    std::fill(times.scores.begin() + static_cast<int>(survivors), times.scores.end(), std::nullopt);
    for (const std::size_t budget : {1, 2, 30, 1000}) {
      const std::vector<std::size_t> tried = times.replay({budget, 7});
      EXPECT_EQ(tried.size(), std::min<std::size_t>(budget, 225));
      EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), tried.size());
      EXPECT_EQ(tried, times.replay({budget, 7}));
      EXPECT_NE(tried, times.replay({budget, 8}));
    }
  }
}

TEST(TuningSearch, WithoutALimitItEndsWhenNothingIsLeft) {
  RecordedSearch times("matmul_on_h100.txt");
  times.points.resize(37);
  EXPECT_EQ(times.replay({}).size(), 37);
}

TEST(TuningConstraints, ReadAsInPythonOrC) {
  const Params values{{"n", std::int64_t{12}}, {"order", std::string("row")}, {"notch", true}};
  for (const char* text :
       {"n % 4 == 0", "1 < n <= 12", "not 20 > n > 15", "notch == true", "n < 3 and n > 5 or notch",
        "order == 'row' && !(order == \"col\")", "n != 1 + 2 * 5 || 0", "(n > 1) + (n > 2) == 2"}) {
    EXPECT_EQ(Formula(text)(values), 1) << text;
  }
  for (const char* text : {"n = 1", "n <", "n and", "order == 'row"}) {
    EXPECT_THROW(Formula{text}, UsageError) << text;
  }
}

}  // namespace
}  // namespace bench::tune
