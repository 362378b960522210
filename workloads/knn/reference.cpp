// The k smallest squared distances of each covered query, in float64. Neighbours are judged by
// their distances rather than their row numbers, so that any order of ties is right.
#include "workloads/knn/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "harness/core/text.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"

namespace bench::knn {
namespace {

/// Queries that share one pass over the training rows, which may not fit in any cache.
constexpr std::int64_t kQueriesPerPass = 4;

/// Sorts `labels`.
std::int64_t vote(std::span<std::int64_t> labels) {
  std::ranges::sort(labels);
  std::int64_t winner = 0;
  std::int64_t most = 0;
  std::int64_t run = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    run = i > 0 && labels[i] == labels[i - 1] ? run + 1 : 1;
    if (run > most) {
      most = run;
      winner = labels[i];
    }
  }
  return winner;
}

template <class T>
class NearestDistances final : public Reference {
 public:
  NearestDistances(const Arrays& inputs, std::int64_t k, Coverage coverage)
      : inputs_(inputs),
        train_(inputs.at("train").as<T>()),
        queries_(inputs.at("queries").as<T>()),
        labels_(inputs.at("labels").as<std::int64_t>()),
        train_size_(inputs.at("train").shape[0]),
        query_size_(inputs.at("queries").shape[0]),
        dim_(inputs.at("train").shape[1]),
        k_(k),
        relative_error_(sum_tolerance(inputs.at("train"))),
        underflow_(static_cast<double>(dim_) * std::numeric_limits<T>::min()),
        covered_(
            covered_rows(query_size_, static_cast<double>(train_size_ * (dim_ + 8)), coverage)),
        smallest_(covered_.size() * k, std::numeric_limits<double>::infinity()) {
    for_each_block(std::ssize(covered_), kQueriesPerPass,
                   [&](std::int64_t begin, std::int64_t end) { search(begin, end); });
  }

  Verdict check(const Arrays& outputs, double tolerance) const override {
    const Array& neighbors = outputs.at("neighbors");
    const Array& predictions = outputs.at("predictions");
    const auto check_queries = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
      std::vector<std::int64_t> scratch(k_);
      auto next = std::ranges::lower_bound(covered_, begin);
      for (std::int64_t query = begin; query < end; ++query) {
        const bool is_covered = next != covered_.end() && *next == query;
        const double* smallest =
            is_covered ? &smallest_[(next++ - covered_.begin()) * k_] : nullptr;
        if (!check_rows(neighbors, query, scratch, verdict)) continue;
        if (is_covered) {
          check_distances(neighbors, query, smallest, tolerance, verdict);
        } else {
          check_order(neighbors, query, tolerance, verdict);
        }
        check_vote(predictions, query, scratch, verdict);
      }
    };
    Verdict verdict = check_blocks(query_size_, kLightBlock / (k_ * dim_) + 1, check_queries);
    if (query_size_ > 0) {
      verdict.checked_fraction = static_cast<double>(covered_.size()) / query_size_;
    }
    return verdict;
  }

 private:
  double squared_distance(std::int64_t query, std::int64_t row) const {
    const T* const a = queries_ + query * dim_;
    const T* const b = train_ + row * dim_;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < dim_; ++i) {
      const double difference = static_cast<double>(a[i]) - b[i];
      sum += difference * difference;
    }
    return sum;
  }

  void search(std::int64_t begin, std::int64_t end) {
    const auto heap_of = [&](std::int64_t slot) { return std::span(&smallest_[slot * k_], k_); };
    for (std::int64_t row = 0; row < train_size_; ++row) {
      for (std::int64_t slot = begin; slot < end; ++slot) {
        const std::span<double> heap = heap_of(slot);
        const double distance = squared_distance(covered_[slot], row);
        if (distance >= heap.front()) continue;
        std::ranges::pop_heap(heap);
        heap.back() = distance;
        std::ranges::push_heap(heap);
      }
    }
    for (std::int64_t slot = begin; slot < end; ++slot) std::ranges::sort_heap(heap_of(slot));
  }

  /// Whether the query's neighbours are distinct rows. If so, they are left in `rows`.
  bool check_rows(const Array& neighbors, std::int64_t query, std::span<std::int64_t> rows,
                  Verdict& verdict) const {
    const std::span found(neighbors.as<std::int64_t>() + query * k_, k_);
    bool in_range = true;
    for (std::int64_t rank = 0; rank < k_; ++rank) {
      if (found[rank] >= 0 && found[rank] < train_size_) continue;
      in_range = false;
      verdict.count_broken("neighbors", neighbors, query * k_ + rank,
                           [&] { return "a row in [0, " + std::to_string(train_size_) + ")"; });
    }
    if (!in_range) return false;
    std::ranges::copy(found, rows.begin());
    std::ranges::sort(rows);
    const auto repeated = std::ranges::adjacent_find(rows);
    if (repeated == rows.end()) return true;
    const auto again = std::find(std::ranges::find(found, *repeated) + 1, found.end(), *repeated);
    verdict.count_broken("neighbors", neighbors, query * k_ + (again - found.begin()),
                         [] { return "a row that is not already among this query's neighbours"; });
    return false;
  }

  void check_distances(const Array& neighbors, std::int64_t query, const double* smallest,
                       double tolerance, Verdict& verdict) const {
    const std::int64_t* const found = neighbors.as<std::int64_t>() + query * k_;
    for (std::int64_t rank = 0; rank < k_; ++rank) {
      const double distance = squared_distance(query, found[rank]);
      const double allowed = relative_error_ * smallest[rank] + underflow_;
      if (verdict.admits(std::abs(distance - smallest[rank]), allowed, tolerance)) continue;
      verdict.count_wrong("neighbors", neighbors, query * k_ + rank, [&] {
        return "a row at squared distance " + within_text(smallest[rank], tolerance * allowed) +
               ", not " + exact_text(distance);
      });
    }
  }

  /// What can be said without a search: right neighbours never come nearer by more than rounding.
  void check_order(const Array& neighbors, std::int64_t query, double tolerance,
                   Verdict& verdict) const {
    const std::int64_t* const found = neighbors.as<std::int64_t>() + query * k_;
    double before = 0;
    for (std::int64_t rank = 0; rank < k_; ++rank) {
      const double distance = squared_distance(query, found[rank]);
      const double allowed = relative_error_ * (before + distance) + 2 * underflow_;
      if (!verdict.admits(std::max(0.0, before - distance), allowed, tolerance)) {
        verdict.count_wrong("neighbors", neighbors, query * k_ + rank, [&] {
          return "a row no nearer than the one before, at squared distance " + exact_text(before) +
                 ", not " + exact_text(distance);
        });
      }
      before = distance;
    }
  }

  /// Overwrites `rows`.
  void check_vote(const Array& predictions, std::int64_t query, std::span<std::int64_t> rows,
                  Verdict& verdict) const {
    for (std::int64_t& row : rows) row = labels_[row];
    const std::int64_t winner = vote(rows);
    if (predictions.as<std::int64_t>()[query] == winner) return;
    verdict.count_broken("predictions", predictions, query,
                         [&] { return std::to_string(winner) + ", the vote of its neighbours"; });
  }

  Arrays inputs_;  // Keeps the next three alive.
  const T* train_;
  const T* queries_;
  const std::int64_t* labels_;
  std::int64_t train_size_;
  std::int64_t query_size_;
  std::int64_t dim_;
  std::int64_t k_;
  double relative_error_;
  double underflow_;
  std::vector<std::int64_t> covered_;
  /// k for each covered query, rising.
  std::vector<double> smallest_;
};

}  // namespace

std::unique_ptr<Reference> make_reference(const Arrays& inputs, std::int64_t k, Coverage coverage) {
  return with_float_type(inputs.at("train").dtype, [&]<class T>() -> std::unique_ptr<Reference> {
    return std::make_unique<NearestDistances<T>>(inputs, k, coverage);
  });
}

}  // namespace bench::knn
