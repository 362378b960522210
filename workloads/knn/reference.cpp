// The k smallest distances of each covered query, in float64. Neighbours are judged by
// their distances rather than their row numbers, so that any order of ties is right.
#include "workloads/knn/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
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
  NearestDistances(const Arrays& inputs, std::int64_t k, Metric metric, Coverage coverage)
      : inputs_(inputs),
        train_(inputs.at("train").as<T>()),
        queries_(inputs.at("queries").as<T>()),
        labels_(inputs.at("labels").as<std::int64_t>()),
        train_size_(inputs.at("train").shape[0]),
        query_size_(inputs.at("queries").shape[0]),
        dim_(inputs.at("train").shape[1]),
        k_(k),
        metric_(metric),
        row_norms_(norms_of(train_, train_size_)),
        query_norms_(norms_of(queries_, query_size_)),
        relative_error_(sum_tolerance(inputs.at("train"))),
        underflow_(static_cast<double>(dim_) * std::numeric_limits<T>::min()),
        covered_(
            covered_rows(query_size_, static_cast<double>(train_size_ * (dim_ + 8)), coverage)),
        smallest_(covered_.size() * k),
        reaches_(covered_.size()) {
    for_each_block(std::ssize(covered_), kQueriesPerPass,
                   [&](std::int64_t begin, std::int64_t end) { search(begin, end); });
  }

  Verdict check(const Arrays& outputs, double tolerance) const override {
    const Array& neighbors = outputs.at("neighbors");
    const Array& predictions = outputs.at("predictions");
    const Array* const scores = outputs.find("scores");
    const auto check_queries = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
      std::vector<std::int64_t> scratch(k_);
      auto next = std::ranges::lower_bound(covered_, begin);
      for (std::int64_t query = begin; query < end; ++query) {
        const bool is_covered = next != covered_.end() && *next == query;
        const std::int64_t slot = is_covered ? next++ - covered_.begin() : -1;
        if (!check_rows(neighbors, query, scratch, verdict)) continue;
        if (is_covered) {
          check_distances(neighbors, slot, tolerance, verdict);
        } else {
          check_order(neighbors, query, tolerance, verdict);
        }
        if (scores != nullptr) check_scores(*scores, neighbors, query, tolerance, verdict);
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
  double product(const T* a, const T* b) const {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < dim_; ++i) sum += static_cast<double>(a[i]) * b[i];
    return sum;
  }

  /// Empty where the metric has no use for them.
  std::vector<double> norms_of(const T* points, std::int64_t count) const {
    std::vector<double> norms(metric_ == Metric::euclidean ? 0 : count);
    for_each_block(
        std::ssize(norms), kLightBlock / dim_ + 1, [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t i = begin; i < end; ++i) {
            const T* const point = points + i * dim_;
            // A float64 row may be so small that its squares underflow, and its products do not.
            const long double squares = std::inner_product(
                point, point + dim_, point, 0.0L, std::plus(), std::multiplies<long double>());
            norms[i] = static_cast<double>(std::sqrt(squares));
          }
        });
    return norms;
  }

  /// Less is nearer, so a similarity or a product is negated.
  double distance_of(std::int64_t query, std::int64_t row) const {
    const T* const a = queries_ + query * dim_;
    const T* const b = train_ + row * dim_;
    if (metric_ != Metric::euclidean) {
      const double dot = product(a, b);
      if (metric_ == Metric::dot || dot == 0) return -dot;
      return -dot / (query_norms_[query] * row_norms_[row]);
    }
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < dim_; ++i) {
      const double difference = static_cast<double>(a[i]) - b[i];
      sum += difference * difference;
    }
    return sum;
  }

  double score_of(double distance) const {
    return metric_ == Metric::euclidean ? distance : 0 - distance;
  }

  std::string score_name() const {
    return metric_ == Metric::euclidean ? "squared distance"
           : metric_ == Metric::cosine  ? "similarity"
                                        : "product";
  }

  /// The largest |q| |x| among these rows. Only a product's error depends on it.
  double reach_of(std::int64_t query, std::span<const std::int64_t> rows) const {
    if (metric_ != Metric::dot) return 0;
    double norm = 0;
    for (const std::int64_t row : rows) norm = std::max(norm, row_norms_[row]);
    return query_norms_[query] * norm;
  }

  double allowed_error(double distance, double reach) const {
    if (metric_ == Metric::cosine) return relative_error_;
    return relative_error_ * (metric_ == Metric::dot ? reach : distance) + underflow_;
  }

  void search(std::int64_t begin, std::int64_t end) {
    using Neighbor = std::pair<double, std::int64_t>;
    std::vector<Neighbor> heaps((end - begin) * k_, {std::numeric_limits<double>::infinity(), 0});
    const auto heap_of = [&](std::int64_t slot) {
      return std::span(&heaps[(slot - begin) * k_], k_);
    };
    for (std::int64_t row = 0; row < train_size_; ++row) {
      for (std::int64_t slot = begin; slot < end; ++slot) {
        const std::span<Neighbor> heap = heap_of(slot);
        const double distance = distance_of(covered_[slot], row);
        if (distance >= heap.front().first) continue;
        std::ranges::pop_heap(heap);
        heap.back() = {distance, row};
        std::ranges::push_heap(heap);
      }
    }
    for (std::int64_t slot = begin; slot < end; ++slot) {
      std::ranges::sort_heap(heap_of(slot));
      double* smallest = &smallest_[slot * k_];
      for (const auto& [distance, row] : heap_of(slot)) {
        *smallest++ = distance;
        reaches_[slot] = std::max(reaches_[slot], reach_of(covered_[slot], {&row, 1}));
      }
    }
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

  void check_distances(const Array& neighbors, std::int64_t slot, double tolerance,
                       Verdict& verdict) const {
    const std::int64_t query = covered_[slot];
    const std::span found(neighbors.as<std::int64_t>() + query * k_, k_);
    // One long row that rounding puts out of its place moves the shorter ones too.
    const double reach = std::max(reaches_[slot], reach_of(query, found));
    for (std::int64_t rank = 0; rank < k_; ++rank) {
      const double distance = distance_of(query, found[rank]);
      const double best = smallest_[slot * k_ + rank];
      const double allowed = allowed_error(best, reach);
      if (verdict.admits(std::abs(distance - best), allowed, tolerance)) continue;
      verdict.count_wrong("neighbors", neighbors, query * k_ + rank, [&] {
        return "a row at " + score_name() + " " + within_text(score_of(best), tolerance * allowed) +
               ", not " + exact_text(score_of(distance));
      });
    }
  }

  /// What can be said without a search: right neighbours never come nearer by more than rounding.
  void check_order(const Array& neighbors, std::int64_t query, double tolerance,
                   Verdict& verdict) const {
    const std::span found(neighbors.as<std::int64_t>() + query * k_, k_);
    const double reach = reach_of(query, found);
    double before = distance_of(query, found[0]);
    for (std::int64_t rank = 1; rank < k_; ++rank) {
      const double distance = distance_of(query, found[rank]);
      const double allowed = allowed_error(before, reach) + allowed_error(distance, reach);
      if (!verdict.admits(std::max(0.0, before - distance), allowed, tolerance)) {
        verdict.count_wrong("neighbors", neighbors, query * k_ + rank, [&] {
          return "a row no nearer than the one before, at " + score_name() + " " +
                 exact_text(score_of(before)) + ", not " + exact_text(score_of(distance));
        });
      }
      before = distance;
    }
  }

  /// Each is held to the neighbour that it comes with.
  void check_scores(const Array& scores, const Array& neighbors, std::int64_t query,
                    double tolerance, Verdict& verdict) const {
    for (std::int64_t at = query * k_; at < (query + 1) * k_; ++at) {
      const std::int64_t row = neighbors.as<std::int64_t>()[at];
      const double distance = distance_of(query, row);
      const double allowed = allowed_error(distance, reach_of(query, {&row, 1}));
      const double error = std::abs(scores.as<T>()[at] - score_of(distance));
      if (verdict.admits(error, allowed, tolerance)) continue;
      verdict.count_wrong("scores", scores, at, [&] {
        return within_text(score_of(distance), tolerance * allowed) + ", the " + score_name() +
               " of row " + std::to_string(row);
      });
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
  Metric metric_;
  std::vector<double> row_norms_;
  std::vector<double> query_norms_;
  double relative_error_;
  double underflow_;
  std::vector<std::int64_t> covered_;
  /// k for each covered query, rising.
  std::vector<double> smallest_;
  /// For each covered query, of its true neighbours.
  std::vector<double> reaches_;
};

}  // namespace

std::unique_ptr<Reference> make_reference(const Arrays& inputs, std::int64_t k, Metric metric,
                                          Coverage coverage) {
  return with_float_type(inputs.at("train").dtype, [&]<class T>() -> std::unique_ptr<Reference> {
    return std::make_unique<NearestDistances<T>>(inputs, k, metric, coverage);
  });
}

}  // namespace bench::knn
