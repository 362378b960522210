// The distances that decide: sums of squared differences of the caller's own values, in their
// precision. A pair gets the same sum whichever way it comes here.
#pragma once

#include <span>

#include "workloads/search/cpu/filter.hpp"
#include "workloads/search/cpu/frame.hpp"
#include "workloads/search/cpu/queues.hpp"
#include "workloads/search/cpu/task.hpp"

namespace bench::search::cpu {

/// Some queries against some rows.
template <class T>
struct ExactJob {
  const Task<T>& task;
  Among among;
  Range queries;
  Range rows;
  Queues<T>& queues;
};

template <class T>
struct Exact {
  /// Offers every pair.
  void (*scan)(const ExactJob<T>& job);
  /// Offers the candidates that may still win. Returns how many were measured in vain.
  int (*rerank)(const ExactJob<T>& job, std::span<const Candidate> candidates,
                const Frame<T>& frame);
};

template <class T>
Exact<T> choose_exact();

}  // namespace bench::search::cpu
