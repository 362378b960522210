#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <functional>

#include "harness/data/generate.hpp"
#include "harness/diagnose/difference.hpp"
#include "harness/diagnose/shrink.hpp"

namespace bench {
namespace {

using testing::ElementsAre;

constexpr std::int64_t kSize = 100;

std::int64_t square(std::int64_t i) { return i * i; }

Difference against_squares(const std::function<std::int64_t(std::int64_t)>& value) {
  return find_difference(generate<std::int64_t>({kSize}, value),
                         generate<std::int64_t>({kSize}, square));
}

TEST(Difference, EqualValuesOfAnyTypeAreTheSame) {
  EXPECT_FALSE(find_difference(generate<std::int32_t>({kSize}, square),
                               generate<std::int64_t>({kSize}, square))
                   .exists());
  EXPECT_FALSE(find_difference(generate<float>({3}, [](auto) { return std::nan("1"); }),
                               generate<double>({3}, [](auto) { return -std::nan("2"); }))
                   .exists());
}

TEST(Difference, ShowsTheFirstAmongItsNeighbours) {
  const Difference found = against_squares([](auto i) { return i == 1 ? 7 : i * i; });
  EXPECT_EQ(found.count, 1);
  EXPECT_EQ(found.first->index, Shape{1});
  EXPECT_EQ(found.first->ours, "7");
  EXPECT_EQ(found.first->theirs, "1");
  ASSERT_EQ(found.neighbours.size(), 5);
  EXPECT_EQ(found.neighbours.back().theirs, "16");
}

TEST(Difference, NamesThePattern) {
  std::int64_t poison = 0;
  std::memset(&poison, poison_byte(DType::f32), sizeof poison);
  EXPECT_THAT(against_squares([&](auto i) { return i < 96 ? i * i : poison; }).patterns,
              ElementsAre("a tail, from [96]", "never written"));
  EXPECT_THAT(against_squares([](auto i) { return i % 32 == 31 ? 0 : i * i; }).patterns,
              ElementsAre("every 32nd element, from [31]", "all equal to 0"));
  EXPECT_THAT(against_squares([](auto i) { return i * i - 5; }).patterns,
              ElementsAre("every element", "shifted by a constant, -5"));
  EXPECT_THAT(against_squares([](auto i) { return square(i + 2); }).patterns,
              ElementsAre("every element", "shifted by 2 places towards the start"));
  EXPECT_THAT(against_squares([](auto i) { return i / 10 == 4 ? -i : i * i; }).patterns,
              ElementsAre("one stretch, [40] to [49]"));
}

TEST(Difference, LooksPastRoundingToTheFault) {
  const Array exact = generate<float>({10, 10}, [](auto i) { return 1.0 + i; });
  const Array rounded = generate<float>({10, 10}, [](auto i) { return (1.0 + i) * (1 + 3e-7); });
  EXPECT_TRUE(find_difference(rounded, exact).is_rounding);

  rounded.as<float>()[57] = 0;
  const Difference found = find_difference(rounded, exact);
  EXPECT_FALSE(found.is_rounding);
  EXPECT_EQ(found.count, 1);
  EXPECT_EQ(found.first->index, (Shape{5, 7}));
}

TEST(Difference, ShowsTheElementThatBreaksTheRuleHoweverSmall) {
  const Array exact = generate<float>({kSize}, [](auto) { return 1; });
  const Array close = generate<float>({kSize}, [](auto) { return 1 + 1e-6; });
  const Difference found = find_difference(close, exact, 42);
  EXPECT_FALSE(found.is_rounding);
  EXPECT_EQ(found.first->index, Shape{42});
}

TEST(Difference, NamesShapesThatDiffer) {
  const Difference found =
      find_difference(generate<std::int64_t>({3}, square), generate<std::int64_t>({4}, square));
  EXPECT_TRUE(found.exists());
  EXPECT_THAT(found.patterns, ElementsAre("shape [3] against [4]"));
}

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  const std::vector<ParamSpec> specs{{.name = "rows", .is_size = true},
                                     {.name = "dim", .min = 1, .is_size = true},
                                     {.name = "seed"},
                                     {.name = "mode", .kind = ParamSpec::Kind::text}};
  const Params defaults{{"rows", 10}, {"dim", 10}, {"seed", 0}, {"mode", "plain"}};
  const Params failing{{"rows", 5003}, {"dim", 77}, {"seed", 9}, {"mode", "odd"}};
  const Params smallest = shrink(specs, defaults, failing, [](const Params& params) {
    return params.integer("rows") > 256 && params.text("mode") == "odd";
  });
  EXPECT_EQ(smallest, (Params{{"rows", 257}, {"dim", 1}, {"seed", 0}, {"mode", "odd"}}));
}

}  // namespace
}  // namespace bench
