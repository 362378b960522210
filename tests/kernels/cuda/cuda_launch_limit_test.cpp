#include <gmock/gmock.h>

#include <vector>

#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench {
namespace {

/// Roughly a GeForce GTX 1650.
constexpr cuda::Rates kSmallCard{
    .instructions = 1.5e12, .f64_instructions = 4.7e10, .bytes = 1.3e11, .cycles = 1.6e9};

TEST(LaunchLimit, IsOneLaunchWhenOffOrAmple) {
  EXPECT_EQ(cuda::items_per_launch(0, 1000, {.instructions = 1e15}, kSmallCard), 1000);
  EXPECT_EQ(cuda::items_per_launch(50, 1000, {.instructions = 1}, kSmallCard), 1000);
  EXPECT_EQ(cuda::items_per_launch(50, 1000, {}, kSmallCard), 1000);
}

TEST(LaunchLimit, LeavesRoomOnTheScarcestResource) {
  const auto fit = [](const cuda::Effort& each) {
    return static_cast<double>(cuda::items_per_launch(50, 1'000'000'000, each, kSmallCard));
  };
  EXPECT_NEAR(fit({.instructions = 1e6}) * 1e6 / kSmallCard.instructions, 0.015, 0.01);
  EXPECT_NEAR(fit({.instructions = 1e6, .f64_instructions = 1e6}) * 1e6 / 4.7e10, 0.015, 0.01);
  EXPECT_NEAR(fit({.instructions = 1e6, .bytes = 1e6}) * 1e6 / kSmallCard.bytes, 0.015, 0.01);
  EXPECT_LT(fit({.instructions = 1, .serial_loads = 1000}), 100);
  EXPECT_EQ(fit({.instructions = 1e15}), 1);
}

TEST(LaunchLimit, ATimeoutSaysWhyAndWhatToDo) {
  EXPECT_THAT([] { cuda::check(cudaErrorLaunchTimeout, "running the call"); },
              testing::ThrowsMessage<std::runtime_error>(
                  testing::ContainsRegex("launch timed out.*drives a display.*--max-launch-ms")));
}

TEST(LaunchLimit, PartsCoverTheWorkOnce) {
  std::vector<std::int64_t> parts;
  cuda::for_each_launch(10, 4,
                        [&](auto first, auto count) { parts.insert(parts.end(), {first, count}); });
  EXPECT_EQ(parts, (std::vector<std::int64_t>{0, 4, 4, 4, 8, 2}));
}

}  // namespace
}  // namespace bench
