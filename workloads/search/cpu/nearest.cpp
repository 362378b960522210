#include "workloads/search/cpu/nearest.hpp"

#include "workloads/search/cpu/pass.hpp"

namespace bench::search::cpu {
namespace {

/// For fewer queries, encoding the rows costs more than measuring them.
constexpr std::int64_t kFewestFilteredQueries = 8;

/// Bytes have about as many pairs measured in vain as a query has neighbours, and cannot prove an
/// answer alone. Their cheaper products must make up for both.
bool pays(const Filter& bytes, const Sizes& sizes) {
  const std::int64_t rows_per_neighbor = sizes.rows / sizes.k;
  return sizes.dim >= bytes.fewest_dims && rows_per_neighbor >= 2 * bytes.break_even &&
         rows_per_neighbor * sizes.dim >= 8192;
}

}  // namespace

template <class T>
NearestSearch<T>::NearestSearch(const Sizes& sizes, int threads) : sizes_(sizes) {
  const auto add_pass = [&](const std::optional<Filter>& filter) {
    passes_.push_back(std::make_unique<Pass<T>>(sizes, filter, threads));
  };
  if (sizes.queries >= kFewestFilteredQueries && sizes.dim <= kMaxCodedDim) {
    const std::optional<Filter> bytes = byte_filter();
    if (bytes && pays(*bytes, sizes)) add_pass(bytes);
    add_pass(float_filter());
  }
  add_pass(std::nullopt);
}

template <class T>
NearestSearch<T>::~NearestSearch() = default;

template <class T>
void NearestSearch<T>::run(const Task<T>& task) {
  const Frame<T> frame = passes_.size() > 1 ? fit_frame(task.rows, sizes_.rows) : Frame<T>();
  for (const auto& pass : passes_) {
    if (pass->run(task, frame)) return;
  }
}

template class NearestSearch<float>;
template class NearestSearch<double>;

}  // namespace bench::search::cpu
