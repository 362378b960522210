// The three metrics as distances, of which NearestSearch finds the least.
//
//   euclidean  |q - x|^2
//   cosine     the same of unit vectors, which is 2 - 2 cos. Near neighbours keep their digits so.
//   dot        -2 q.x
#include "kernels/search/engine.hpp"

#include <omp.h>

#include <algorithm>
#include <vector>

#include "kernels/search/cpu/intake.hpp"
#include "kernels/search/cpu/nearest.hpp"
#include "kernels/search/cpu/vote.hpp"

namespace bench::search::cpu {
namespace {

/// The distance of unit vectors at right angles, which is that of a zero vector to any other.
constexpr int kRightAngle = 2;

int threads_of(const Options& options) {
  return options.threads > 0 ? options.threads : omp_get_max_threads();
}

template <class T>
class CpuEngine final : public Engine {
 public:
  CpuEngine(const CorpusShape& shape, const Options& chosen)
      : Engine(shape, chosen),
        corpus_intake_("corpus", options, options.copies_corpus, threads_of(options)),
        query_intake_("queries", options, false, threads_of(options)),
        nearest_({.rows = corpus.rows,
                  .dim = corpus.dim,
                  .pairs = options.pairs,
                  .by_product = options.metric == Metric::dot},
                 {threads_of(options), options.is_searched_once, options.path}) {
    corpus_intake_.reserve(corpus.scalar, corpus.rows, corpus.dim);
  }

  void build(const Table& rows, void* /*stream*/) override {
    rows_ = corpus_intake_.take(rows);
    zero_rows_.clear();
    if (options.pairs == Pairs::all && rows_.absent != nullptr) {
      for (std::int64_t row = 0; row < corpus.rows; ++row) {
        if (rows_.absent[row]) zero_rows_.push_back(row);
      }
    }
    nearest_.build(rows_);
  }

  void reserve(std::int64_t queries, std::int64_t k) override {
    if (options.pairs == Pairs::all) query_intake_.reserve(kScalarOf<T>, queries, corpus.dim);
    nearest_.reserve(queries, k);
  }

  void search(const Table& table, std::int64_t k, const Answers& answers,
              void* /*stream*/) override {
    const Points<T> queries = options.pairs == Pairs::all ? query_intake_.take(table) : rows_;
    T* distances = static_cast<T*>(answers.scores);
    bench::cpu::Buffer<T> unasked;
    if (distances == nullptr && !zero_rows_.empty()) {
      unasked = bench::cpu::Buffer<T>(table.rows * k);
      distances = unasked.data();
    }
    const auto conclude = [&](Range found) {
      for (std::int64_t query = found.first; query < found.end(); ++query) {
        const std::span ids(answers.ids + query * k, k);
        T* const own = distances == nullptr ? nullptr : distances + query * k;
        if (options.pairs == Pairs::all && queries.is_absent(query)) {
          answer_zero_query(ids, own);
        } else if (own != nullptr) {
          merge_zero_rows(ids, own);
        }
        if (own != nullptr) turn_into_scores(ids, own);
        if (answers.votes == nullptr) continue;
        // An unchecked query with a NaN finds no rows.
        answers.votes[query] = ids.back() == kNoRow ? 0 : vote(ids, answers.labels);
      }
    };
    nearest_.run({rows_, queries, answers.ids, distances, conclude});
  }

  std::string_view path() const override { return nearest_.path(); }

 private:
  static void answer_zero_query(std::span<std::int64_t> ids, T* distances) {
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = i;
    if (distances != nullptr) std::fill_n(distances, ids.size(), kRightAngle);
  }

  /// They took no part in the search. Merges from the back, so that nothing is overwritten early.
  void merge_zero_rows(std::span<std::int64_t> ids, T* distances) const {
    if (zero_rows_.empty()) return;
    const auto zero_wins = [&](std::size_t zero, std::size_t found) {
      return distances[found] > kRightAngle ||
             (distances[found] == kRightAngle && zero_rows_[zero] < ids[found]);
    };
    std::size_t zeros = 0;
    std::size_t others = 0;
    while (zeros + others < ids.size()) {
      ++(zeros < zero_rows_.size() && zero_wins(zeros, others) ? zeros : others);
    }
    while (zeros > 0) {
      const std::size_t place = zeros + others - 1;
      const bool is_zero = others == 0 || !zero_wins(zeros - 1, others - 1);
      ids[place] = is_zero ? zero_rows_[--zeros] : ids[--others];
      distances[place] = is_zero ? kRightAngle : distances[others];
    }
  }

  void turn_into_scores(std::span<const std::int64_t> ids, T* distances) const {
    if (options.metric == Metric::euclidean) return;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const T half = distances[i] / 2;
      distances[i] = ids[i] == kNoRow                ? 0
                     : options.metric == Metric::dot ? 0 - half
                                                     : std::max<T>(1 - half, -1);
    }
  }

  Intake<T> corpus_intake_;
  Intake<T> query_intake_;
  NearestSearch<T> nearest_;
  Points<T> rows_ = {};
  /// For cosine, where every row may be found.
  std::vector<std::int64_t> zero_rows_;
};

}  // namespace
}  // namespace bench::search::cpu

namespace bench::search {

std::unique_ptr<Engine> make_cpu_engine(const CorpusShape& corpus, const Options& options) {
  if (corpus.scalar == Scalar::f64) {
    return std::make_unique<cpu::CpuEngine<double>>(corpus, options);
  }
  return std::make_unique<cpu::CpuEngine<float>>(corpus, options);
}

}  // namespace bench::search
