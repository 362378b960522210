// What the conformance test cannot reach: lists of rows, launch limits and the order of ties.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "harness/core/registry.hpp"
#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/runtime.hpp"
#include "workloads/cosine/cuda_exact.hpp"
#include "workloads/knn/cuda_exact.hpp"

namespace bench {
namespace {

using Integers = std::vector<std::int64_t>;
using Answers = std::map<std::string, Integers>;

constexpr std::int64_t kUnwritten = -7;

/// Small whole numbers, so that every sum is exact and many are equal.
template <class T>
std::vector<T> whole_numbers(std::int64_t count, int low, int high, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values)
    value = static_cast<T>(low + static_cast<std::int64_t>(random() % (high - low)));
  return values;
}

/// A problem and its arrays on the device.
class Rig {
 public:
  Problem problem;

  template <class T>
  void input(const char* name, const Shape& shape, const std::vector<T>& values) {
    const ArraySpec& spec = problem.inputs.set(name, {dtype_of<T>(), shape});
    call_.inputs.set(name, {spec, upload(values)});
  }

  template <class T>
  void output(const char* name, const Shape& shape) {
    const ArraySpec& spec = problem.outputs.set(name, {dtype_of<T>(), shape});
    call_.outputs.set(name, {spec, upload(std::vector<T>(spec.size()))});
  }

  cuda::RowList list(const Integers& rows, std::int64_t capacity) {
    return {upload(rows), upload(std::vector<unsigned long long>{rows.size()}), capacity};
  }

  /// The integer outputs that `kernel.run(call, more...)` leaves.
  Answers run(auto&& kernel, const auto&... more) {
    Answers answers;
    for (const auto& [name, array] : call_.outputs) {
      if (array.dtype != DType::i64) continue;
      answers[name].assign(array.size(), kUnwritten);
      copy(array.data, answers[name].data(), array.bytes());
    }
    kernel.run(call_, more...);
    for (auto& [name, values] : answers) {
      copy(values.data(), call_.outputs.at(name).data, call_.outputs.at(name).bytes());
    }
    return answers;
  }

 private:
  static void copy(void* target, const void* source, std::size_t bytes) {
    cuda::check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "copying");
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    void* memory = memory_.emplace_back(cuda::allocate_bytes(values.size() * sizeof(T))).get();
    copy(memory, values.data(), values.size() * sizeof(T));
    return static_cast<T*>(memory);
  }

  Call call_;
  std::vector<std::shared_ptr<std::byte>> memory_;
};

Answers only(const Answers& answers, const Integers& rows, std::int64_t count) {
  Answers kept;
  for (const auto& [name, values] : answers) {
    const std::int64_t width = std::ssize(values) / count;
    kept[name].assign(values.size(), kUnwritten);
    for (const std::int64_t row : rows) {
      std::copy_n(&values[row * width], width, &kept[name][row * width]);
    }
  }
  return kept;
}

/// Expects the same answers from all rows and from lists of them, with and without a limit.
template <class Search>
void expect_everywhere(Rig& rig, std::int64_t count, const Answers& expected) {
  Integers shuffled(count);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::ranges::shuffle(shuffled, std::mt19937(5));
  for (const double limit : {0.0, 0.01}) {
    rig.problem.max_launch_ms = limit;
    Search search(rig.problem);
    EXPECT_TRUE(rig.run(search) == expected) << "limit " << limit;
    for (const std::int64_t listed : Integers{0, 3, 300, count - 1}) {
      const Integers rows(shuffled.begin(), shuffled.begin() + std::min(listed, count));
      EXPECT_TRUE(rig.run(search, rig.list(rows, count)) == only(expected, rows, count))
          << "limit " << limit << ", " << listed << " listed";
    }
  }
}

template <class T>
class CudaExact : public testing::Test {
  void SetUp() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no GPU";
  }
};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(CudaExact, Precisions);

/// The naive answer, which must not depend on the limit either.
Answers naive_answers(Rig& rig, const char* workload) {
  const Setup& setup = registry().implementation(workload, "cuda-naive").setup;
  Answers answers = rig.run(*setup(rig.problem));
  rig.problem.max_launch_ms = 5;
  EXPECT_TRUE(rig.run(*setup(rig.problem)) == answers);
  return answers;
}

template <class T>
Rig knn_rig(const std::vector<T>& train, const std::vector<T>& queries, std::int64_t dim,
            std::int64_t k) {
  const std::int64_t train_size = std::ssize(train) / dim;
  const std::int64_t query_size = std::ssize(queries) / dim;
  Rig rig;
  rig.problem.params = {{"k", k}, {"classes", std::int64_t{7}}};
  rig.input("train", {train_size, dim}, train);
  rig.input("labels", {train_size}, whole_numbers<std::int64_t>(train_size, 0, 7, 2));
  rig.input("queries", {query_size, dim}, queries);
  rig.output<std::int64_t>("neighbors", {query_size, k});
  rig.output<std::int64_t>("predictions", {query_size});
  return rig;
}

TYPED_TEST(CudaExact, KnnAgreesWithNaiveOnEveryPath) {
  using T = TypeParam;
  // Between them: one slice and many, every kernel, and rows that 16-byte copies do not fit.
  const std::vector<std::array<std::int64_t, 4>> shapes = {
      {1, 1, 1, 1},         {9001, 2, 3, 100},  {1100, 9, 37, 1024}, {700, 20, 132, 33},
      {30000, 301, 20, 10}, {21, 70001, 16, 5}, {131, 60001, 3, 13}};
  for (const auto [rows, queries, dim, k] : shapes) {
    SCOPED_TRACE(shape_text({rows, queries, dim, k}));
    Rig rig = knn_rig(whole_numbers<T>(rows * dim, -3, 4, 1),
                      whole_numbers<T>(queries * dim, -3, 4, 3), dim, k);
    expect_everywhere<knn::ExactSearch<T>>(rig, queries, naive_answers(rig, "knn"));
  }
}

TYPED_TEST(CudaExact, KnnScreenLosesNoNeighbourAtAnyScale) {
  using T = TypeParam;
  constexpr std::int64_t kDim = 13;
  const int highest = std::numeric_limits<T>::max_exponent / 2 - 17;
  for (const int exponent : {-highest - 30, -76, -20, 0, 47, highest}) {
    // The screen centres on the first row, which loses it the more digits the farther off that is.
    for (const int first_row : {0, 1 << 9, 1 << 12}) {
      std::vector<T> train = whole_numbers<T>(300 * kDim, -30, 30, 1);
      std::vector<T> queries = whole_numbers<T>(60001 * kDim, -30, 30, 3);
      std::fill_n(train.begin(), kDim, first_row);
      for (std::vector<T>* points : {&train, &queries}) {
        for (T& value : *points) value = std::ldexp(value / T{1.1F}, exponent);
      }
      Rig rig = knn_rig(train, queries, kDim, 7);
      const Answers found = rig.run(knn::ExactSearch<T>(rig.problem));
      EXPECT_TRUE(found == naive_answers(rig, "knn")) << "2^" << exponent << ", " << first_row;
    }
  }
}

TYPED_TEST(CudaExact, CosineAgreesWithNaiveOnEveryPath) {
  using T = TypeParam;
  for (const auto [count, dim] : {std::array<std::int64_t, 2>{1, 1}, {129, 7}, {700, 36}}) {
    // Of one norm, so that equal similarities are equal however they are rounded; some are zero.
    std::vector<T> vectors = whole_numbers<T>(count * dim, 0, 2, 4);
    for (std::int64_t i = 0; i < count * dim; ++i) {
      vectors[i] = i / dim % 50 == 17 ? 0 : 2 * vectors[i] - 1;
    }
    for (const char* among : {"all", "earlier"}) {
      SCOPED_TRACE(shape_text({count, dim}) + among);
      Rig rig;
      rig.problem.params = {{"among", among}};
      rig.input("vectors", {count, dim}, vectors);
      rig.input("ids", {count}, whole_numbers<std::int64_t>(count, 0, 1 << 30, 5));
      rig.output<std::int64_t>("match", {count});
      rig.output<std::int64_t>("match_id", {count});
      rig.output<T>("similarity", {count});
      expect_everywhere<cosine::ExactSearch<T>>(rig, count, naive_answers(rig, "cosine"));
    }
  }
}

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
  Integers parts;
  cuda::for_each_launch(10, 4,
                        [&](auto first, auto count) { parts.insert(parts.end(), {first, count}); });
  EXPECT_EQ(parts, (Integers{0, 4, 4, 4, 8, 2}));
}

}  // namespace
}  // namespace bench
