#include "kernels/search/cpu/nearest.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace bench::search::cpu {
namespace {

constexpr std::string_view kBytes = "byte_filter";
constexpr std::string_view kFloats = "float_filter";
constexpr std::string_view kBruteForce = "brute_force";

/// For fewer queries, encoding the rows costs more than measuring them, and most lanes are idle.
constexpr std::int64_t kFewestFilteredQueries = 8;
/// Rows of more bytes than this come from memory, so that even one query gains from their codes.
constexpr std::int64_t kCachedBytes = 16 << 20;

/// Bytes have about as many pairs measured in vain as a query has neighbours, and cannot prove an
/// answer alone. Their cheaper products must make up for both.
bool pays(const Filter& bytes, const Sizes& sizes) {
  const std::int64_t rows_per_neighbor = sizes.rows / sizes.k;
  return sizes.dim >= bytes.fewest_dims && rows_per_neighbor >= 2 * bytes.break_even &&
         rows_per_neighbor * sizes.dim >= 8192;
}

}  // namespace

template <class T>
NearestSearch<T>::NearestSearch(const CorpusShape& corpus, const Options& options, int threads)
    : sizes_{.rows = corpus.rows,
             .dim = corpus.dim,
             .pairs = options.pairs,
             .by_product = options.metric == Metric::dot},
      threads_(threads),
      is_searched_once_(options.is_searched_once) {
  const std::string_view wanted = options.path;
  if (!wanted.empty() && wanted != kBytes && wanted != kFloats && wanted != kBruteForce) {
    throw std::invalid_argument("the CPU has no path '" + std::string(wanted) +
                                "'. Known: byte_filter, float_filter, brute_force");
  }
  if (corpus.dim <= kMaxCodedDim) {
    if (const std::optional<Filter> bytes = byte_filter()) stages_.push_back({kBytes, bytes});
    stages_.push_back({kFloats, float_filter()});
  }
  stages_.push_back({kBruteForce});

  is_forced_ = std::ranges::count(stages_, wanted, &Stage::path) > 0;
  if (!is_forced_) return;
  std::erase_if(stages_, [&](const Stage& stage) { return stage.path != wanted; });
  if (auto& filter = stages_.front().filter) filter->break_even = 0;  // It never gives up.
}

template <class T>
void NearestSearch<T>::build(const Points<T>& rows) {
  frame_ = fit_frame(rows, sizes_.rows, sizes_.by_product);
  for (Stage& stage : stages_) {
    if (stage.rows) stage.rows->is_encoded = false;
  }
}

template <class T>
bool NearestSearch<T>::suits(const Stage& stage) const {
  if (is_forced_ || !stage.filter) return true;
  const bool has_enough_queries = sizes_.queries >= kFewestFilteredQueries;
  if (stage.path == kFloats) return has_enough_queries;
  const bool is_large = sizes_.rows * sizes_.dim * std::int64_t{sizeof(T)} > kCachedBytes;
  return pays(*stage.filter, sizes_) && (has_enough_queries || (is_large && !is_searched_once_));
}

template <class T>
void NearestSearch<T>::reserve(std::int64_t queries, std::int64_t k) {
  sizes_.queries = queries;
  sizes_.k = k;
  path_ = {};
  for (Stage& stage : stages_) {
    stage.pass.reset();
    if (!suits(stage)) continue;
    if (stage.filter && !stage.rows) stage.rows.emplace(*stage.filter, sizes_.rows, sizes_.dim);
    stage.pass = std::make_unique<Pass<T>>(sizes_, stage.filter, threads_);
    if (path_.empty()) path_ = stage.path;
  }
}

template <class T>
void NearestSearch<T>::run(const Task<T>& task) {
  for (Stage& stage : stages_) {
    path_ = stage.path;
    if (stage.pass && stage.pass->run(task, frame_, stage.rows ? &*stage.rows : nullptr)) return;
  }
}

template class NearestSearch<float>;
template class NearestSearch<double>;

}  // namespace bench::search::cpu
