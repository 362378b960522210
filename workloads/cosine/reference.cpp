// The best similarity of each covered row, in float64. A match is judged by its similarity rather
// than its row number, so that any of several equal ones is right.
#include "workloads/cosine/reference.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/core/text.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"

namespace bench::cosine {
namespace {

/// Rows that share one pass over the vectors, which may not fit in any cache.
constexpr std::int64_t kRowsPerPass = 8;

struct Best {
  double similarity = 0;
  std::int64_t row = kNoMatch;
};

template <class T>
class BestSimilarities final : public Reference {
 public:
  BestSimilarities(const Arrays& inputs, Among among, Coverage coverage)
      : inputs_(inputs),
        vectors_(inputs.at("vectors").as<T>()),
        ids_(inputs.at("ids").as<std::int64_t>()),
        count_(inputs.at("vectors").shape[0]),
        dim_(inputs.at("vectors").shape[1]),
        among_(among),
        allowed_(sum_tolerance(inputs.at("vectors"))),
        norms_(count_),
        covered_(covered_rows(count_, static_cast<double>(count_ * (dim_ + 8)), coverage)),
        best_(count_) {
    for_each_block(count_, light_rows(), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) norms_[row] = std::sqrt(dot(row, row));
    });
    for (std::int64_t row = 0; row < count_ && first_live_.size() < 2; ++row) {
      if (norms_[row] > 0) first_live_.push_back(row);
    }
    for_each_block(std::ssize(covered_), kRowsPerPass,
                   [&](std::int64_t begin, std::int64_t end) { search(begin, end); });
  }

  Verdict check(const Arrays& outputs, double tolerance) const override {
    const auto check_rows = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
      for (std::int64_t row = begin; row < end; ++row) check_row(outputs, row, tolerance, verdict);
    };
    Verdict verdict = check_blocks(count_, light_rows(), check_rows);
    if (count_ > 0) verdict.checked_fraction = static_cast<double>(covered_.size()) / count_;
    return verdict;
  }

 private:
  std::int64_t light_rows() const { return kLightBlock / dim_ + 1; }

  double dot(std::int64_t row, std::int64_t other) const {
    const T* const a = vectors_ + row * dim_;
    const T* const b = vectors_ + other * dim_;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < dim_; ++i) sum += static_cast<double>(a[i]) * b[i];
    return sum;
  }

  double similarity(std::int64_t row, std::int64_t other) const {
    return dot(row, other) / (norms_[row] * norms_[other]);
  }

  bool is_candidate(std::int64_t row, std::int64_t other) const {
    const std::int64_t end = among_ == Among::earlier ? row : count_;
    return other >= 0 && other < end && other != row && norms_[row] > 0 && norms_[other] > 0;
  }

  bool has_candidate(std::int64_t row) const {
    return std::ranges::any_of(first_live_,
                               [&](std::int64_t other) { return is_candidate(row, other); });
  }

  void search(std::int64_t begin, std::int64_t end) {
    for (std::int64_t other = 0; other < count_; ++other) {
      for (std::int64_t slot = begin; slot < end; ++slot) {
        const std::int64_t row = covered_[slot];
        if (!is_candidate(row, other)) continue;
        const double value = similarity(row, other);
        Best& best = best_[row];
        if (best.row == kNoMatch || value > best.similarity) best = {value, other};
      }
    }
  }

  void check_row(const Arrays& outputs, std::int64_t row, double tolerance,
                 Verdict& verdict) const {
    const Array& matches = outputs.at("match");
    const std::int64_t match = matches.as<std::int64_t>()[row];
    const bool is_alone = !has_candidate(row);
    if (is_alone ? match != kNoMatch : !is_candidate(row, match)) {
      verdict.count_broken("match", matches, row, [&] {
        if (is_alone) return "-1, as the row has no candidate";
        return among_ == Among::earlier ? "an earlier row that is not all zeros"
                                        : "another row that is not all zeros";
      });
      return;
    }

    const double truth = is_alone ? 0 : similarity(row, match);
    const Best& best = best_[row];
    if (best.row != kNoMatch &&
        !verdict.admits(std::max(0.0, best.similarity - truth), allowed_, tolerance)) {
      verdict.count_wrong("match", matches, row, [&] {
        return std::to_string(best.row) + " or another row of similarity " +
               within_text(best.similarity, tolerance * allowed_) + ", not " + exact_text(truth);
      });
    }

    const Array& match_ids = outputs.at("match_id");
    const std::int64_t id = is_alone ? kNoMatch : ids_[match];
    if (match_ids.as<std::int64_t>()[row] != id) {
      verdict.count_broken("match_id", match_ids, row, [&] { return std::to_string(id); });
    }

    const Array& similarities = outputs.at("similarity");
    const double reported = similarities.as<T>()[row];
    if (!(std::abs(reported) <= 1)) {
      verdict.count_broken("similarity", similarities, row, [] { return "a value in [-1, 1]"; });
    } else if (!verdict.admits(std::abs(reported - truth), allowed_, tolerance)) {
      verdict.count_wrong("similarity", similarities, row,
                          [&] { return within_text(truth, tolerance * allowed_); });
    }
  }

  Arrays inputs_;  // Keeps the next two alive.
  const T* vectors_;
  const std::int64_t* ids_;
  std::int64_t count_;
  std::int64_t dim_;
  Among among_;
  double allowed_;
  std::vector<double> norms_;
  /// The first two rows that are not zero. A row with any candidate has one of these.
  std::vector<std::int64_t> first_live_;
  std::vector<std::int64_t> covered_;
  /// By row; no match where the row is not covered.
  std::vector<Best> best_;
};

}  // namespace

std::unique_ptr<Reference> make_reference(const Arrays& inputs, Among among, Coverage coverage) {
  return with_float_type(inputs.at("vectors").dtype, [&]<class T>() -> std::unique_ptr<Reference> {
    return std::make_unique<BestSimilarities<T>>(inputs, among, coverage);
  });
}

}  // namespace bench::cosine
