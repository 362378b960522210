// Narrows a search to a few candidates for each query, among them all of its true k nearest.
#pragma once

#include <optional>

#include "kernels/cuda/runtime.hpp"
#include "workloads/search/cuda_candidates.cuh"
#include "workloads/search/cuda_pack.cuh"
#include "workloads/search/filter_plan.hpp"

namespace bench::search {

/// The matrix instructions of the code that was loaded for this device.
enum class Instructions { none, mma, wgmma };

/// The best that the device, the build and the parameter `tensor_cores` all allow.
Instructions instructions_for(const Problem& problem);

/// Empty where the plain search should do the work.
std::optional<FilterPlan> choose_filter(const SearchShape& shape, const Problem& problem);

struct Patch;

template <class T>
class Filter {
 public:
  Filter(const SearchShape& shape, const FilterPlan& plan, const Problem& problem);

  /// Once in a call, before its batches.
  void prepare(Points<T> rows, cudaStream_t stream) const;
  /// For at most a batch of queries, which starts with number `first_query`. The lists last until
  /// the next batch.
  CandidateLists collect(Points<T> rows, Points<T> queries, std::int64_t first_query, int count,
                         cudaStream_t stream) const;

 private:
  Sample sample() const { return {plan_.sampled, plan_.stride, plan_.head}; }
  void find_thresholds(const Packed& queries, int count, const PairRule& rule,
                       const CandidateLists& lists, cudaStream_t stream) const;
  template <class Pass>
  void sweep(const Packed& rows, const Packed& columns, Sweep tiles, int longest_run,
             const typename Pass::Job& job, cudaStream_t stream) const;

  SearchShape shape_;
  FilterPlan plan_;
  Instructions instructions_;
  double max_launch_ms_;
  Packer<T> packer_;
  PackedBuffer sample_;
  PackedBuffer rows_;
  PackedBuffer queries_;
  cuda::Buffer<int> counts_;
  cuda::Buffer<float> thresholds_;
  /// Holds the maxima of the first pass until the second needs it.
  cuda::Buffer<Candidate> candidates_;
  cuda::Buffer<Patch> logs_;
};

}  // namespace bench::search
