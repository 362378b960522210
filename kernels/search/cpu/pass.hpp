#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "kernels/cpu/memory.hpp"
#include "kernels/search/cpu/coded_points.hpp"
#include "kernels/search/cpu/exact.hpp"
#include "kernels/search/cpu/filter.hpp"
#include "kernels/search/cpu/queues.hpp"
#include "kernels/search/cpu/schedule.hpp"

namespace bench::search::cpu {

/// A whole search behind one filter, or behind none.
template <class T>
class Pass {
 public:
  Pass(const Sizes& sizes, const std::optional<Filter>& filter, int threads);

  /// False if it gave up, because the filter let more than one pair in `break_even` through in
  /// vain. `rows` are the filter's, and are encoded here if they are not yet.
  bool run(const Task<T>& task, const Frame<T>& frame, CodedRows* rows, int break_even);

 private:
  /// Queries in progress: all of them if threads share queries, else one thread's block.
  struct Batch {
    Queues<T> queues;
    std::optional<CodedQueries<T>> codes;
  };
  struct Workspace {
    Coder<T> coder;
    bench::cpu::Buffer<FilterScratch> scratch;
  };
  /// What one thread works with during a run.
  struct Context {
    const Task<T>& task;
    const Frame<T>& frame;
    const CodedRows* rows;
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
  int break_even_ = 0;
  Schedule schedule_;
  Exact<T> exact_ = choose_exact<T>();
  std::vector<Batch> batches_;
  std::vector<Workspace> workspaces_;
  /// Pairs that the filter has ruled out and not yet spent on letting others through in vain.
  alignas(64) std::atomic<std::int64_t> credit_ = 0;
  alignas(64) std::atomic<bool> given_up_ = false;
};

}  // namespace bench::search::cpu
