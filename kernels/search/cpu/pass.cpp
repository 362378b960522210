#include "kernels/search/cpu/pass.hpp"

#include <omp.h>

#include <algorithm>
#include <bit>

namespace bench::search::cpu {
namespace {

/// The width of a panel without a filter.
constexpr int kScanWidth = 16;

/// Early limits are loose, so a filter starts with credit for this share of all pairs.
constexpr double kAdvance = 1.0 / 8;

Range piece_of(Range whole, std::int64_t first, std::int64_t size) {
  return {first, std::min(size, whole.end() - first)};
}

double pairs_of(const Sizes& sizes) {
  return (sizes.pairs == Pairs::all ? 1.0 : 0.5) * sizes.rows * sizes.queries;
}

/// Fills `count` limits; those beyond `queries` admit nothing. Null `gains` are all 1.
template <class T>
void read_limits(const Queues<T>& queues, Range queries, const Frame<T>& frame, const T* gains,
                 int count, float* limits) {
  for (int i = 0; i < queries.count; ++i) {
    limits[i] = frame.score_of(queues.worst(queries.first + i) * (gains ? gains[i] : 1));
  }
  std::fill(limits + queries.count, limits + count, 0.0F);
}

}  // namespace

template <class T>
Pass<T>::Pass(const Sizes& sizes, const std::optional<Filter>& filter, int threads)
    : sizes_(sizes),
      filter_(filter),
      panel_width_(filter ? filter->panel_width : kScanWidth),
      schedule_(sizes, panel_width_,
                filter ? filter->rows.words(sizes.dim) * sizeof(Word) : sizes.dim * sizeof(T),
                threads) {
  const bool shared = schedule_.shares_queries();
  const std::int64_t capacity = shared ? sizes.queries : schedule_.block_size();
  for (int i = 0; i < (shared ? 1 : threads); ++i) {
    batches_.push_back({.queues = Queues<T>(capacity, sizes.k, shared && threads > 1)});
    if (filter) batches_.back().codes.emplace(*filter, capacity, sizes.dim);
  }
  for (int i = 0; i < threads; ++i) {
    workspaces_.push_back({Coder<T>(sizes.dim), bench::cpu::Buffer<FilterScratch>(1)});
  }
}

template <class T>
bool Pass<T>::run(const Task<T>& task, const Frame<T>& frame, CodedRows* rows, int break_even) {
  break_even_ = break_even;
  credit_ = static_cast<std::int64_t>(kAdvance * pairs_of(sizes_));
  given_up_ = false;
  const bool shared = schedule_.shares_queries();
  const Range all = {0, sizes_.queries};
  const std::int64_t blocks = schedule_.blocks();
  const std::int64_t groups = rows != nullptr && !rows->is_encoded ? rows->groups() : 0;

#pragma omp parallel num_threads(workspaces_.size())
  {
    const int thread = omp_get_thread_num();
    const Context context = {task, frame, rows, batches_[shared ? 0 : thread], workspaces_[thread]};
    if (shared) {
#pragma omp for schedule(static) nowait
      for (std::int64_t first = 0; first < all.count; first += panel_width_) {
        start(context, piece_of(all, first, panel_width_));
      }
    }
#pragma omp for schedule(guided, 4)
    for (std::int64_t group = 0; group < groups; ++group) {
      rows->encode(group, task.rows, frame, context.workspace.coder);
    }
    // Part by part, so that threads read the same rows and write to different queues.
#pragma omp for schedule(dynamic)
    for (std::int64_t turn = 0; turn < blocks * schedule_.parts(); ++turn) {
      if (has_given_up()) continue;
      const Range block = schedule_.block(turn % blocks);
      if (!shared) {
        context.batch.queues.start_at(block.first);
        start(context, block);
      }
      search(context, block, turn / blocks);
      if (!shared) finish(context, block);
    }
    if (shared) {
#pragma omp for schedule(static) nowait
      for (std::int64_t first = 0; first < all.count; first += panel_width_) {
        finish(context, piece_of(all, first, panel_width_));
      }
    }
  }
  if (rows != nullptr) rows->is_encoded = true;
  return !has_given_up();
}

template <class T>
void Pass<T>::start(const Context& context, Range queries) {
  auto& [queues, codes] = context.batch;
  queues.clear(queries);
  if (!codes) return;
  for (std::int64_t first = queries.first; first < queries.end(); first += panel_width_) {
    codes->encode((first - queues.first()) / panel_width_, context.task.queries,
                  piece_of(queries, first, panel_width_), context.frame, context.workspace.coder);
  }
}

template <class T>
void Pass<T>::search(const Context& context, Range block, std::int64_t part) {
  const Schedule::Tour tour = schedule_.tour(block);
  for (std::int64_t stop = part; stop < tour.stops() && !has_given_up();
       stop += schedule_.parts()) {
    const Range chunk = tour.chunk(stop);
    std::int64_t pairs = 0;
    std::int64_t in_vain = 0;
    for (std::int64_t first = block.first; first < block.end(); first += panel_width_) {
      const Range panel = piece_of(block, first, panel_width_);
      Range rows = chunk;
      if (sizes_.pairs != Pairs::all) {
        rows.count = std::min(rows.count, panel.end() - rows.first);
      }
      if (rows.count <= 0) continue;
      pairs += panel.count * rows.count;
      in_vain += meet(context, panel, rows);
    }
    if (!filter_) continue;
    const std::int64_t credit = credit_ += pairs - in_vain * break_even_;
    if (credit < 0) given_up_ = true;
  }
}

template <class T>
int Pass<T>::meet(const Context& context, Range panel, Range rows) {
  auto& [queues, codes] = context.batch;
  const ExactJob<T> job = {context.task, sizes_.pairs, sizes_.by_product, panel, rows, queues};
  if (!filter_) {
    exact_.scan(job);
    return 0;
  }
  const Chunk chunk = context.rows->chunk(rows);
  const std::int64_t index = (panel.first - queues.first()) / panel_width_;
  const bool is_mutual = sizes_.pairs == Pairs::others;
  float query_limits[kMaxPanelWidth];
  float row_limits[kMaxChunkRows];
  read_limits(queues, panel, context.frame, codes->gains(index), panel_width_, query_limits);
  if (is_mutual) read_limits<T>(queues, rows, context.frame, nullptr, chunk.rows, row_limits);
  const std::int64_t findable = sizes_.pairs == Pairs::all ? chunk.rows : panel.first - rows.first;

  FilterScratch& scratch = context.workspace.scratch[0];
  const std::size_t count =
      filter_->run({.panel = (*codes)[index],
                    .chunk = chunk,
                    .word_count = filter_->rows.words(sizes_.dim),
                    .k = sizes_.k,
                    .query_limits = query_limits,
                    .row_limits = is_mutual ? row_limits : nullptr,
                    .findable_rows = findable,
                    .is_only_chunk = sizes_.pairs == Pairs::all && rows.count == sizes_.rows},
                   scratch);
  for (std::uint64_t lanes = scratch.ranks.proven; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const std::int64_t query = panel.first + lane;
    std::int64_t* const neighbors = context.task.neighbors + query * sizes_.k;
    for (std::int64_t i = 0; i < sizes_.k; ++i) neighbors[i] = scratch.ranks.rows[i][lane];
    for (std::int64_t i = 0; context.task.distances != nullptr && i < sizes_.k; ++i) {
      context.task.distances[query * sizes_.k + i] =
          exact_.distance(context.task.queries[query], context.task.rows[neighbors[i]], sizes_.dim,
                          sizes_.by_product);
    }
    queues.bypass(query);
  }
  return exact_.rerank(job, {scratch.candidates, count}, context.frame, codes->gains(index));
}

template <class T>
void Pass<T>::finish(const Context& context, Range queries) {
  if (has_given_up()) return;
  for (std::int64_t query = queries.first; query < queries.end(); ++query) {
    T* const distances = context.task.distances;
    context.batch.queues.finish(query, context.task.neighbors + query * sizes_.k,
                                distances == nullptr ? nullptr : distances + query * sizes_.k);
  }
  context.task.on_found(queries);
}

template class Pass<float>;
template class Pass<double>;

}  // namespace bench::search::cpu
