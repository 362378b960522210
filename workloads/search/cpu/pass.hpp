#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "kernels/cpu/memory.hpp"
#include "workloads/search/cpu/coded_points.hpp"
#include "workloads/search/cpu/exact.hpp"
#include "workloads/search/cpu/filter.hpp"
#include "workloads/search/cpu/queues.hpp"
#include "workloads/search/cpu/schedule.hpp"

namespace bench::search::cpu {

/// A whole search behind one filter, or behind none.
template <class T>
class Pass {
 public:
  Pass(const Sizes& sizes, const std::optional<Filter>& filter, int threads);

  /// False if it gave up, because the filter let too much through.
  bool run(const Task<T>& task, const Frame<T>& frame);

 private:
  /// Queries in progress: all of them if threads share queries, else one thread's block.
  struct Batch {
    Queues<T> queues;
    std::optional<CodedQueries> codes;
  };
  struct Workspace {
    Coder<T> coder;
    bench::cpu::Buffer<FilterScratch> scratch;
  };
  /// What one thread works with during a run.
  struct Context {
    const Task<T>& task;
    const Frame<T>& frame;
    Batch& batch;
    Workspace& workspace;
  };

  void start(const Context& context, Range queries);
  void search(const Context& context, Range block, std::int64_t part);
  /// Returns how many pairs were measured in vain.
  int meet(const Context& context, Range panel, Range rows);
  void finish(const Context& context, Range queries);
  bool has_given_up() const { return given_up_.load(std::memory_order_relaxed); }

  Sizes sizes_;
  std::optional<Filter> filter_;
  int panel_width_;
  Schedule schedule_;
  Exact<T> exact_ = choose_exact<T>();
  std::optional<CodedRows> rows_;
  std::vector<Batch> batches_;
  std::vector<Workspace> workspaces_;
  /// Pairs that the filter has ruled out and not yet spent on letting others through in vain.
  alignas(64) std::atomic<std::int64_t> credit_ = 0;
  alignas(64) std::atomic<bool> given_up_ = false;
};

}  // namespace bench::search::cpu
