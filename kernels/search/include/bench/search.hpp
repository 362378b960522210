// Exact nearest-neighbour search, on the CPU or a GPU.
//
//   bench::search::Index index({corpus, rows, dim}, {.metric = Metric::cosine, .gpu = 0});
//   index.search({queries, count, dim}, k, {.ids = ids, .scores = scores});
//
// Bad shapes and values throw std::invalid_argument, and lack of memory throws a std::bad_alloc
// whose what() has the figures. One thread may use an Index at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace bench::search {

/// A score is the squared distance, the cosine similarity or the dot product. A zero vector has a
/// similarity of 0 to every other.
enum class Metric { euclidean, cosine, dot };

enum class Scalar { f16, f32, f64 };

/// Of float or double.
template <class T>
inline constexpr Scalar kScalarOf = std::is_same_v<T, double> ? Scalar::f64 : Scalar::f32;

/// Row-major points without gaps, in the memory of the index's device.
struct Table {
  Table(const void* first, Scalar type, std::int64_t row_count, std::int64_t column_count)
      : values(first), scalar(type), rows(row_count), dim(column_count) {}
  Table(const float* first, std::int64_t row_count, std::int64_t column_count)
      : Table(first, Scalar::f32, row_count, column_count) {}
  Table(const double* first, std::int64_t row_count, std::int64_t column_count)
      : Table(first, Scalar::f64, row_count, column_count) {}

  const void* values;
  Scalar scalar;
  std::int64_t rows;
  std::int64_t dim;
};

/// Which rows a query may be given. With the last two the queries must be the corpus itself, k is
/// 1, the metric is cosine, and zero vectors take no part. Each pair is then scored only once.
enum class Pairs { all, others, earlier };

/// `on` uses them even where they do not pay, and `portable` also does without Hopper's
/// instructions.
enum class TensorCores { automatic, on, portable, off };

struct Options {
  Metric metric = Metric::euclidean;
  Pairs pairs = Pairs::all;
  /// The number of a CUDA device. Empty for the CPU.
  std::optional<int> gpu;
  /// On the CPU. 0 leaves it to OpenMP.
  int threads = 0;
  /// If false, the index reads the caller's corpus, which must then outlive it unchanged.
  bool copies_corpus = true;
  /// Refuses NaN, infinity and values whose squares overflow or, for cosine, underflow. On a GPU
  /// the host then waits for that check, though not for the search.
  bool checks_values = true;
  /// Says that each `build` serves one search, so that preparing the corpus must pay at once.
  bool is_searched_once = false;
  TensorCores tensor_cores = TensorCores::automatic;
  /// Splits the work into launches shorter than this, for a GPU that drives a display. 0 is no
  /// limit.
  double max_launch_ms = 0;
  /// Takes this path, by the name that Index::path gives, wherever it can do the search.
  std::string path;
};

/// Where a search writes, in the memory of the index's device. Only `ids` is required.
struct Answers {
  /// [query, k], best first. Copies of a row come lowest first. -1 where Pairs leaves no row.
  std::int64_t* ids = nullptr;
  /// [query, k]: double for an f64 corpus, else float.
  void* scores = nullptr;
  /// To classify: each row's label, none negative, and a place for the most frequent one among each
  /// query's neighbours. The lowest wins a tie.
  const std::int64_t* labels = nullptr;
  std::int64_t* votes = nullptr;
};

class Engine;

/// A `stream` is a cudaStream_t. On a GPU, work is queued there and may outlast the call. A call on
/// another stream waits for the one before.
class Index {
 public:
  explicit Index(const Table& corpus, const Options& options = {}, void* stream = nullptr);
  /// Allocates for a corpus that `build` will bring.
  Index(Scalar scalar, std::int64_t rows, std::int64_t dim, const Options& options);
  Index(Index&&) noexcept;
  Index& operator=(Index&&) noexcept;
  ~Index();

  /// Replaces the corpus with one of the same type and shape.
  void build(const Table& corpus, void* stream = nullptr);

  /// Plans and allocates for searches of this size, which otherwise the first of them does.
  void reserve(std::int64_t queries, std::int64_t k);

  /// Queries of another type are converted to that of the scores.
  void search(const Table& queries, std::int64_t k, const Answers& answers, void* stream = nullptr);

  /// Returns once the latest build or search has finished.
  void wait() const;

  /// The algorithm of the latest search or `reserve`.
  std::string_view path() const;

 private:
  std::unique_ptr<Engine> engine_;
  const void* built_from_ = nullptr;
  std::int64_t reserved_queries_ = 0;
  std::int64_t reserved_k_ = 0;
};

}  // namespace bench::search
