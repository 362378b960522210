// The distances that decide: sums of squared differences, or of products, in the points' own
// precision. A pair gets the same sum whichever way it comes here.
#pragma once

#include <span>

#include "kernels/search/cpu/filter.hpp"
#include "kernels/search/cpu/frame.hpp"
#include "kernels/search/cpu/queues.hpp"
#include "kernels/search/cpu/task.hpp"

namespace bench::search::cpu {

/// Some queries against some rows.
template <class T>
struct ExactJob {
  const Task<T>& task;
  Pairs pairs;
  bool by_product;
  Range queries;
  Range rows;
  Queues<T>& queues;
};

template <class T>
struct Exact {
  T (*distance)(const T* a, const T* b, std::int64_t dim, bool by_product);
  /// Offers every pair.
  void (*scan)(const ExactJob<T>& job);
  /// Offers the candidates that may still win. Returns how many were measured in vain.
  int (*rerank)(const ExactJob<T>& job, std::span<const Candidate> candidates,
                const Frame<T>& frame, const T* gains);
};

template <class T>
Exact<T> choose_exact();

}  // namespace bench::search::cpu
