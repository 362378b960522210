// Every path of the GPU search against the CPU's. Most points are small whole numbers, so every sum
// is exact and many tie: the answers must be the same to the last row.

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "bench/search.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench::search::paths_test {
namespace {

template <class T>
std::vector<T> whole_numbers(std::int64_t count, int low, int high, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() % (high - low)) + static_cast<T>(low);
  return values;
}

/// A vector's copy on the device of an index.
template <class T>
class Placed {
 public:
  Placed(std::vector<T> values, const Options& options) : host_(std::move(values)) {
    if (!options.gpu) return;
    device_ = cuda::Buffer<T>(std::ssize(host_));
    copy(device_.data(), host_.data());
  }

  T* data() { return device_.size() > 0 ? device_.data() : host_.data(); }

  std::vector<T> fetched() {
    if (device_.size() > 0) copy(host_.data(), device_.data());
    return host_;
  }

 private:
  void copy(T* to, const T* from) const {
    cuda::check(cudaMemcpy(to, from, host_.size() * sizeof(T), cudaMemcpyDefault), "copying");
  }

  std::vector<T> host_;
  cuda::Buffer<T> device_;
};

template <class T>
struct Case {
  std::vector<T> rows;
  std::vector<T> queries;
  std::int64_t dim;
  std::int64_t k;
  int classes = 7;
};

template <class T>
struct Found {
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> votes;
  std::vector<T> scores;

  bool operator==(const Found&) const = default;
};

/// Expects the path that the options name.
template <class T>
Found<T> search(const Case<T>& it, const Options& options) {
  const bool is_among_itself = options.pairs != Pairs::all;
  const std::int64_t rows = std::ssize(it.rows) / it.dim;
  const std::int64_t count = is_among_itself ? rows : std::ssize(it.queries) / it.dim;
  Placed corpus(it.rows, options);
  Placed queries(it.queries, options);
  Placed labels(whole_numbers<std::int64_t>(rows, 0, it.classes, 2), options);
  Placed ids(std::vector<std::int64_t>(count * it.k, -7), options);
  Placed votes(std::vector<std::int64_t>(count, -7), options);
  Placed scores(std::vector<T>(count * it.k, -7), options);
  Index index({corpus.data(), rows, it.dim}, options);
  for (int again = 0; again < 2; ++again) {  // The first search leaves its scratch memory dirty.
    index.search(
        {is_among_itself ? corpus.data() : queries.data(), count, it.dim}, it.k,
        {ids.data(), scores.data(), labels.data(), is_among_itself ? nullptr : votes.data()});
  }
  EXPECT_TRUE(options.path.empty() || index.path() == options.path) << index.path();
  return {ids.fetched(), votes.fetched(), scores.fetched()};
}

/// With and without Hopper's instructions, and a launch limit.
template <class T>
void expect_as_on_the_cpu(const Case<T>& it, const std::string& path, Metric metric,
                          Pairs pairs = Pairs::all) {
  SCOPED_TRACE(testing::Message() << path << ", " << it.rows.size() / it.dim << " x " << it.dim
                                  << ", k " << it.k << ", metric " << static_cast<int>(metric));
  const Found<T> expected = search(it, {.metric = metric, .pairs = pairs});
  Options options{.metric = metric, .pairs = pairs, .gpu = 0, .path = path};
  EXPECT_TRUE(search(it, options) == expected);
  options.max_launch_ms = 0.5;
  if (path != "tiny_set") options.tensor_cores = TensorCores::portable;
  EXPECT_TRUE(search(it, options) == expected);
}

template <class T>
Case<T> random_case(std::int64_t rows, std::int64_t queries, std::int64_t dim, std::int64_t k,
                    int range = 4) {
  return {whole_numbers<T>(rows * dim, 1 - range, range, 1),
          whole_numbers<T>(queries * dim, 1 - range, range, 3), dim, k, dim % 2 == 0 ? 7 : 1000};
}

template <class T>
class CudaPaths : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no GPU";
    if (cuda::properties().major < 8) GTEST_SKIP() << "some paths need sm_80";
  }
};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(CudaPaths, Precisions);

TYPED_TEST(CudaPaths, AgreeWithTheCpuAtAwkwardShapes) {
  struct Shape {
    const char* path;
    std::int64_t rows, queries, dim, k;
  };
  const std::vector<Shape> shapes = {
      // One slice and many, narrow and wide, and rows that 16-byte copies do not fit.
      {"brute_force", 1, 1, 1, 1},
      {"brute_force", 9001, 2, 3, 100},
      {"brute_force", 1100, 9, 37, 1024},
      {"brute_force", 30000, 301, 20, 10},
      // Three sizes of tile; small blocks, large blocks and shortlists.
      {"radix_select", 2001, 35, 389, 39},
      {"radix_select", 41, 61, 300, 7},
      {"radix_select", 301, 5, 300, 7},
      {"radix_select", 1500, 1200, 9, 1024},
      {"radix_select", 20011, 70, 40, 1001},
      {"radix_select", 300007, 3, 33, 129},
      // Ranked by heaps.
      {"small_set", 1025, 60001, 21, 5},
      {"small_set", 300, 60001, 6, 16},
      {"small_set", 1300, 60001, 5, 9},
      {"small_set", 90001, 300, 70, 2},
      // Each kernel, with a tail and without; several tables of marks; several parts.
      {"small_set", 3, 33, 2, 3},
      {"small_set", 200, 33, 1, 3},
      {"small_set", 9000, 300, 32, 23},
      {"small_set", 700, 300, 53, 256},
      {"small_set", 2100, 100, 128, 1},
      {"small_set", 600, 70, 261, 17},
      // Ranked by warps: short rows, padded ones, and more ties than a warp has room for.
      {"small_set", 900, 9001, 6, 60},
      {"small_set", 130, 300, 70, 128},
      {"small_set", 20011, 300, 2, 40},
      // Both kernels, groups of one strip and of several, and two batches.
      {"group_scan", 20, 1, 5, 20},
      {"group_scan", 400'003, 13, 40, 10},
      {"group_scan", 30'011, 300, 161, 300},
      // Columns that stay in the ring and that stream; ranked by warps and by blocks.
      {"tensor_filter", 60001, 1100, 64, 10},
      {"tensor_filter", 9001, 300, 260, 100},
      {"tensor_filter", 9001, 600, 12, 200},
      {"tensor_filter", 30011, 40, 24, 1024}};
  for (const auto& [path, rows, queries, dim, k] : shapes) {
    for (const Metric metric : {Metric::euclidean, Metric::dot}) {
      expect_as_on_the_cpu(random_case<TypeParam>(rows, queries, dim, k), path, metric);
    }
  }
}

TYPED_TEST(CudaPaths, TinySetAgreesWithTheCpu) {
  if (cuda::properties().major != 9) GTEST_SKIP() << "needs Hopper";
  for (const int k : {1, 5, 7, 16}) {
    for (const int rows : {k, 64 * k, 1025, 3072}) {
      expect_as_on_the_cpu(random_case<TypeParam>(rows, 7001, std::max(k, 4), k), "tiny_set",
                           Metric::euclidean);
    }
  }
}

TYPED_TEST(CudaPaths, CrowdsFillPagesOrGoToBruteForce) {
  // One row in `period` is the same point, and so is one query in four.
  for (const int period : {80, 2}) {
    constexpr int kDim = 96;
    Case<TypeParam> it = random_case<TypeParam>(200'000, 1100, kDim, 10);
    for (std::size_t i = 0; i < it.rows.size(); ++i) it.rows[i] *= i / kDim % period != 0;
    for (std::size_t i = 0; i < it.queries.size(); ++i) it.queries[i] *= i / kDim % 4 != 0;
    for (const char* path : {"small_set", "group_scan", "tensor_filter"}) {
      expect_as_on_the_cpu(it, path, Metric::euclidean);
    }
  }
}

// The one test whose sums are rounded. Rankers take so many copies in several turns.
TYPED_TEST(CudaPaths, CopiesOfARowTieExactly) {
  constexpr std::int64_t kDim = 256;
  constexpr std::int64_t kNeighbors = 5;
  Case<TypeParam> it = random_case<TypeParam>(3000, 600, kDim, kNeighbors, 1000);
  for (TypeParam& value : it.rows) value /= 777;
  for (std::size_t i = 0; i < it.queries.size(); ++i) {
    it.queries[i] = it.rows[i % kDim] + it.queries[i] / 7777;
  }
  for (const std::int64_t copies : {66, 97, 98, 130, 530, 1040}) {
    for (std::int64_t i = kDim; i < copies * kDim; ++i) it.rows[i] = it.rows[i % kDim];
    for (const char* path :
         {"brute_force", "radix_select", "small_set", "group_scan", "tensor_filter"}) {
      const Found<TypeParam> found = search(it, {.gpu = 0, .path = path});
      for (std::int64_t i = 0; i < std::ssize(found.ids); ++i) {
        ASSERT_EQ(found.ids[i], i % kNeighbors) << path << ", " << copies << " copies";
      }
    }
  }
}

TYPED_TEST(CudaPaths, CosineAgreesWithTheCpu) {
  for (const auto& [rows, dim] : {std::pair{1, 1}, {129, 4}, {5001, 64}}) {
    // Every norm is a power of two, or 0, so that similarities are exact.
    Case<TypeParam> it = random_case<TypeParam>(rows, 200, dim, 1);
    for (std::vector<TypeParam>* points : {&it.rows, &it.queries}) {
      for (std::size_t i = 0; i < points->size(); ++i) {
        (*points)[i] = i / dim % 50 == 17 ? 0 : (*points)[i] > 0 ? 1 : -1;
      }
    }
    for (const char* path : {"brute_force", "tensor_filter"}) {
      expect_as_on_the_cpu(it, path, Metric::cosine, Pairs::others);
      expect_as_on_the_cpu(it, path, Metric::cosine, Pairs::earlier);
    }
    it.k = std::min(rows, 100);
    for (const char* path :
         {"brute_force", "radix_select", "small_set", "group_scan", "tensor_filter"}) {
      expect_as_on_the_cpu(it, path, Metric::cosine);
    }
  }
}

TYPED_TEST(CudaPaths, NameTheFirstRowWithABadValue) {
  Case<TypeParam> it = random_case<TypeParam>(5000, 100, 20, 3);
  it.queries[20 * 61] = it.queries[20 * 90] = std::numeric_limits<TypeParam>::quiet_NaN();
  for (const char* path :
       {"brute_force", "radix_select", "small_set", "group_scan", "tensor_filter"}) {
    EXPECT_THAT(([&] { search(it, {.gpu = 0, .path = path}); }),
                testing::ThrowsMessage<std::invalid_argument>(
                    testing::HasSubstr("row 61 of the queries holds NaN")));
  }
}

}  // namespace
}  // namespace bench::search::paths_test
