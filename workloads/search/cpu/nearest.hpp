// Exact nearest neighbours on the CPU. Cheap products of rounded points, with a proven bound on
// their error, rule out most pairs; the rest are measured exactly. The answer is always that of
// measuring every pair, whatever the data and the number of threads. See docs/cpu-search.md.
#pragma once

#include <memory>
#include <vector>

#include "workloads/search/cpu/task.hpp"

namespace bench::search::cpu {

template <class T>
class Pass;

template <class T>
class NearestSearch {
 public:
  NearestSearch(const Sizes& sizes, int threads);
  ~NearestSearch();

  void run(const Task<T>& task);

 private:
  Sizes sizes_;
  /// Coarsest filter first. Each hands over to the next if the data defeats it; the last has none.
  std::vector<std::unique_ptr<Pass<T>>> passes_;
};

}  // namespace bench::search::cpu
