// Runs the two passes of the filter: thresholds from a sample, then candidates from all rows.

#include "workloads/search/cuda_filter.cuh"

#include "kernels/cuda/launch_limit.hpp"
#include "workloads/search/cuda_collect_pass.cuh"
#include "workloads/search/cuda_mma.cuh"
#include "workloads/search/cuda_sample_pass.cuh"
#include "workloads/search/cuda_wgmma.cuh"

namespace bench::search {
namespace {

/// What a search may hold beyond the size of its inputs, once the exact search has its 64 MB.
constexpr double kSpareBytes = 176e6;
constexpr int kListsPerBlock = 8;

// The device's generation does not tell: it may be running an older target's PTX.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
__device__ Instructions loaded_instructions = Instructions::wgmma;
#else
__device__ Instructions loaded_instructions =
    BENCH_HAS_MMA ? Instructions::mma : Instructions::none;
#endif

__global__ void open_lists(SamplePass::Job job, CandidateLists lists, int first_block) {
  open_list(job, lists, (first_block + blockIdx.x) * kListsPerBlock + warp_index());
}

Sweep tiles_of(int rows, int columns, bool triangular) {
  return {.end_row = ceil_div(rows, kTileSize),
          .columns = ceil_div(columns, kTileSize),
          .triangular = triangular};
}

int tile_workers() { return std::max(cuda::properties().multiProcessorCount / kBlocksPerTile, 1); }

std::int64_t logged_patches() {
  return tile_workers() * kBlocksPerTile * kTileWarps * kLogCapacity;
}

template <class Ring, class Job>
void launch_sweep(void (*kernel)(Operands, Job), int threads, unsigned cluster_size,
                  const Operands& operands, const Job& job, cudaStream_t stream) {
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {cluster_size, 1, 1};
  const cudaLaunchConfig_t config{.gridDim = dim3(tile_workers() * kBlocksPerTile),
                                  .blockDim = dim3(threads),
                                  .dynamicSmemBytes = sizeof(Ring),
                                  .stream = stream,
                                  .attrs = &cluster,
                                  .numAttrs = cluster_size > 1};
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
  cudaLaunchKernelEx(&config, kernel, operands, job);
}

}  // namespace

Instructions instructions_for(const Problem& problem) {
  const TensorCores choice = tensor_cores_of(problem.params);
  if (choice == TensorCores::off) return Instructions::none;
  Instructions loaded = Instructions::none;
  cuda::check(cudaMemcpyFromSymbol(&loaded, loaded_instructions, sizeof loaded),
              "asking which instructions were compiled");
  return choice == TensorCores::portable ? std::min(loaded, Instructions::mma) : loaded;
}

std::optional<FilterPlan> choose_filter(const SearchShape& shape, const Problem& problem) {
  const bool forced = tensor_cores_of(problem.params) != TensorCores::automatic;
  if (!(forced || filter_pays(shape)) || instructions_for(problem) == Instructions::none) {
    return std::nullopt;
  }
  std::size_t free = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "asking for free memory");
  // Set-up may come before the inputs and outputs are on the device.
  const double inputs = total_bytes(problem.inputs);
  const double available = 0.9 * free - inputs - 2 * total_bytes(problem.outputs);
  return plan_filter(shape,
                     std::min(inputs + kSpareBytes, available) - logged_patches() * sizeof(Patch));
}

template <class T>
Filter<T>::Filter(const SearchShape& shape, const FilterPlan& plan, const Problem& problem)
    : shape_(shape),
      plan_(plan),
      instructions_(instructions_for(problem)),
      max_launch_ms_(problem.max_launch_ms),
      packer_(shape.dim, shape.unit, problem.max_launch_ms),
      sample_(plan.sampled, plan.slices),
      rows_(plan.panel, plan.slices),
      queries_(plan.triangular ? 0 : plan.batch, plan.slices),
      counts_(round_up(plan.batch, kTileSize)),
      thresholds_(counts_.size()),
      candidates_(counts_.size() * std::max(plan.capacity, plan.groups / 2)),
      logs_(logged_patches()) {}

template <class T>
void Filter<T>::prepare(Points<T> rows, cudaStream_t stream) const {
  packer_.fit(rows, shape_.rows, stream);
  packer_.pack(rows, sample(), sample_.view(), stream);
  if (plan_.panel == shape_.rows) {
    packer_.pack(rows, {static_cast<int>(shape_.rows)}, rows_.view(), stream);
  }
}

template <class T>
CandidateLists Filter<T>::collect(Points<T> rows, Points<T> queries, std::int64_t first_query,
                                  int count, cudaStream_t stream) const {
  const Packed columns = plan_.triangular ? rows_.view() : queries_.view();
  if (!plan_.triangular) packer_.pack(queries, {count}, columns, stream);
  const CandidateLists lists{.candidates = candidates_.data(),
                             .counts = counts_.data(),
                             .thresholds = thresholds_.data(),
                             .half_norms = columns.half_norms,
                             .capacity = plan_.capacity,
                             .k = static_cast<int>(shape_.k),
                             .bound = packer_.error_bound()};
  PairRule rule{shape_.pairs, static_cast<int>(first_query)};
  find_thresholds(columns, count, rule, lists, stream);

  const bool mirrored = plan_.triangular && shape_.pairs == Pairs::others;
  if (mirrored) rule.pairs = Pairs::earlier;
  const std::int64_t end_row = shape_.pairs == Pairs::earlier ? first_query + count : shape_.rows;
  cuda::for_each_launch(end_row, plan_.panel, [&](std::int64_t first, int size) {
    if (plan_.panel < shape_.rows) {
      packer_.pack({rows.values + first * rows.dim, rows.dim}, {size}, rows_.view(), stream);
    }
    const Sweep tiles = tiles_of(size, count, plan_.triangular);
    const CollectJob job{lists, logs_.data(), plan_.drain_period, static_cast<int>(first), rule};
    if (mirrored) {
      sweep<CollectPass<true>>(rows_.view(), columns, tiles, tiles.end_row, job, stream);
    } else {
      sweep<CollectPass<false>>(rows_.view(), columns, tiles, tiles.end_row, job, stream);
    }
    cuda::check(cudaGetLastError(), "collecting candidates");
  });
  return lists;
}

template <class T>
void Filter<T>::find_thresholds(const Packed& queries, int count, const PairRule& rule,
                                const CandidateLists& lists, cudaStream_t stream) const {
  const SamplePass::Job job{reinterpret_cast<unsigned*>(candidates_.data()), plan_.groups, sample(),
                            rule};
  const std::int64_t padded = round_up(count, kTileSize);
  cudaMemsetAsync(job.maxima, 0, padded * job.groups * sizeof(unsigned), stream);
  const Sweep tiles = tiles_of(job.sample.count, count, false);
  // A block's run fills one set of groups, and every set needs a run.
  const int runs = ceil_div(job.groups, kBlocksPerTile * kGroupsPerBlock);
  const int longest_run = std::max(tiles.end_row / runs, 1);
  sweep<SamplePass>(sample_.view(), queries, tiles, longest_run, job, stream);
  cuda::check(cudaGetLastError(), "scoring a sample");

  const std::int64_t blocks = padded / kListsPerBlock;
  const cuda::Effort effort{.instructions = 33.0 * kListsPerBlock * (4 * job.groups + 512)};
  const std::int64_t step = cuda::items_per_launch(max_launch_ms_, blocks, effort);
  cuda::for_each_launch(blocks, step, [&](std::int64_t first, std::int64_t size) {
    open_lists<<<size, kListsPerBlock * kWarpSize, 0, stream>>>(job, lists,
                                                                static_cast<int>(first));
  });
  cuda::check(cudaGetLastError(), "choosing thresholds");
}

template <class T>
template <class Pass>
void Filter<T>::sweep(const Packed& rows, const Packed& columns, Sweep tiles, int longest_run,
                      const typename Pass::Job& job, cudaStream_t stream) const {
  // The slowest tensor cores multiply twice as fast as the other units.
  const double scores = 1.0 * kTileSize * kTileSize * tiles.columns;
  const cuda::Effort effort{.instructions = scores * (rows.slices * kSliceWidth / 2.0 + 16)};
  const int height = tiles.end_row;
  const std::int64_t step = cuda::items_per_launch(max_launch_ms_, height, effort);
  cuda::for_each_launch(height, step, [&](std::int64_t first, std::int64_t size) {
    tiles.first_row = static_cast<int>(first);
    tiles.end_row = static_cast<int>(first + size);
    const Operands operands{rows, columns,
                            balance(tiles, rows.slices, tile_workers(), longest_run)};
    if (instructions_ == Instructions::wgmma) {
      launch_sweep<wgmma::Ring>(wgmma::sweep_tiles<Pass>, wgmma::kThreads,
                                wgmma::cluster_size_for(rows.slices), operands, job, stream);
    } else {
      launch_sweep<mma::Ring>(mma::sweep_tiles<Pass>, mma::kThreads, 1, operands, job, stream);
    }
  });
}

template class Filter<float>;
template class Filter<double>;

}  // namespace bench::search
