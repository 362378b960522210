// The ways to search. choice.hpp says which to take.
#pragma once

#include <memory>

#include "kernels/search/cuda/choice.hpp"
#include "kernels/search/cuda/corpus.cuh"
#include "kernels/search/cuda/query_list.cuh"
#include "kernels/search/cuda/scratch.hpp"
#include "kernels/search/cuda/search.cuh"

namespace bench::search::gpu {

/// What a path is planned from. It takes all its memory then, so running never waits for the
/// device.
template <class T>
struct Setting {
  SearchShape shape;
  Instructions instructions;
  double max_launch_ms;
  Corpus<T>& corpus;
  Scratch& scratch;
};

template <class T>
class Path {
 public:
  virtual ~Path() = default;
  /// A path that filters adds the queries whose data defeats it to `leftovers`. One that measures
  /// every pair takes only those, if there is such a list.
  virtual void run(const Search<T>& search, QueryList leftovers, cudaStream_t stream) const = 0;
};

/// These measure every pair. The second is for Pairs::others and earlier, and the third takes no
/// leftovers.
template <class T>
std::unique_ptr<Path<T>> plan_brute_force(const Setting<T>& setting);
template <class T>
std::unique_ptr<Path<T>> plan_triangle(const Setting<T>& setting);
template <class T>
std::unique_ptr<Path<T>> plan_radix_select(const Setting<T>& setting);

/// These filter on tensor cores. The last two read the corpus's packed rows.
template <class T>
std::unique_ptr<Path<T>> plan_tiny_set(const Setting<T>& setting);
template <class T>
std::unique_ptr<Path<T>> plan_small_set(const Setting<T>& setting);
template <class T>
std::unique_ptr<Path<T>> plan_group_scan(const Setting<T>& setting);
template <class T>
std::unique_ptr<Path<T>> plan_tensor_filter(const Setting<T>& setting);

}  // namespace bench::search::gpu
